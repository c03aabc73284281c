#pragma once

#include "http/aliases.hpp"
#include "http/request_parsing.hpp"
#include "http/shard.hpp"

namespace quadscope::http {

/// The state that an HTTP connection transfers on a WebSocket upgrade.
struct admitted_client {
    std::shared_ptr<const rooms::auth_context> authorization;
    connection_quota::slot slot;
    std::string address;
};

/// Accepts the upgrade, and carries a session's messages until the socket ends.
void serve_websocket(shard& owner, tcp_socket socket, const http_request& upgrade, admitted_client client);

}  // namespace quadscope::http
