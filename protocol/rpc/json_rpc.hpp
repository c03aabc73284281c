// The JSON-RPC 2.0 envelope. Results are JSON text, so that large ones need no tree in memory.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/request_error.hpp"
#include "protocol/rpc/json.hpp"
#include "protocol/rpc/json_prescan.hpp"

namespace quadscope::protocol {

enum class error_code : int {
    not_json = -32700,
    bad_request = -32600,
    unknown_method = -32601,
    bad_params = -32602,
    internal = -32603,
    unauthorized = -32001,
    limit_exceeded = -32002,
    origin_unavailable = -32003,
};

error_code get_error_code(common::error_kind kind);

struct request {
    std::optional<json> id;  ///< Absent in a notification.
    std::string method;
    json params;
    std::optional<common::request_error> error;  ///< Set for an invalid request, which always has an `id`.
};

/// Throws request_error for text that is not JSON or is nested deeper than `max_depth`.
json parse_message(std::string_view text, std::size_t max_depth);
/// The same, for a caller that has `prescan_json(text)` already.
json parse_message(std::string_view text, std::size_t max_depth, const json_prescan& prescan);
/// Parses only the ids of a call or a batch, in little memory, so that a message too large to parse can be answered.
/// Returns null if `text` exceeds a limit or allocation fails.
json parse_call_ids(std::string_view text, std::size_t max_depth, std::size_t max_calls);

request read_request(json call);

/// Never throws: bytes that are not UTF-8 are replaced.
std::string to_text(const json& value);

/// Serializes `value` for an error message, truncated to 100 bytes.
std::string quote(const json& value);

std::string format_request(const json& id, std::string_view method, const json& params);
std::string format_notification(std::string_view method, std::string_view params);
std::string format_result(const json& id, std::string result);
std::string format_error(const json& id, const common::request_error& error);

}  // namespace quadscope::protocol
