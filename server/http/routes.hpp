// Routes a request by its header alone.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "api/backend.hpp"
#include "http/response.hpp"

namespace quadscope::http {

struct request_header {
    std::string_view method;
    std::string target;  ///< The path and the query.
    auth::auth_request auth_info;
    bool accepts_gzip = false;
    std::string_view if_none_match, content_type, forwarded_for;
    bool is_upgrade = false, has_content_range = false;
    std::vector<std::string> subprotocols;
};

/// The result of routing a request.
struct route_match {
    enum class kind : std::uint8_t { page, health, server_metrics, socket, call, transfer };

    kind type;
    std::string room_id;
    api::transfer_request transfer;  ///< Its `name` is set for every `type`.
    bool is_framed = false;
};

/// Returns an error response, or the matching route.
std::variant<response, route_match> route_request(api::backend& server, const request_header& request);

/// Returns the response, or nothing if the request continues as a WebSocket, a call or a transfer. `authorization` is
/// null if there is no such room.
std::optional<response> find_immediate_response(api::backend& server, const request_header& request,
                                                const route_match& match, const rooms::auth_context* authorization);

}  // namespace quadscope::http
