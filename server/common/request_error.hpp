#pragma once

#include <cstdint>
#include <expected>
#include <stdexcept>
#include <string>

namespace quadscope::common {

/// Why a request failed. Each interface maps it to its own codes: JSON-RPC errors, HTTP statuses and metric labels.
enum class error_kind : std::uint8_t {
    invalid_json,
    invalid_request,
    invalid_argument,
    unsupported,  ///< The call or file does not exist, or not in this scene.
    unauthorized,
    origin_unavailable,
    internal,
    // A valid request that exceeds a limit.
    message_too_large,
    result_too_large,
    call_rate_exceeded,
    server_busy,  ///< Too many bytes are in transit; the same request can succeed later.
    too_many_rooms,
    memory_budget_exceeded,
};

/// The failure of a request that has changed nothing. The message goes to the client.
struct request_error : std::runtime_error {
    request_error(error_kind cause, const std::string& message, std::string details_json = {})
        : std::runtime_error(message), kind(cause), details(std::move(details_json)) {}

    error_kind kind;
    /// Empty, or the text of a JSON object with further members for an HTTP error, such as a file's `columns`.
    std::string details;
};

/// The result of a check that clients can fail at a high rate: access, rate limits and parameters. An error from deep
/// inside a reader or a scene is thrown instead.
template <class T = void>
using expected = std::expected<T, request_error>;

inline std::unexpected<request_error> make_error(error_kind kind, const std::string& message) {
    return std::unexpected<request_error>(std::in_place, kind, message);
}

/// For code that is past the routine checks, and fails by exception.
inline void throw_if_error(const expected<>& result) {
    if (!result) throw request_error(result.error());
}

}  // namespace quadscope::common
