#pragma once

#include "http/aliases.hpp"
#include "http/shard.hpp"

namespace quadscope::http {

struct peer_info {
    asio::ip::address address;
    bool is_server_user = false;  ///< The peer's socket belongs to the user who runs the server, or to root.
};

/// Serves requests until the connection ends or becomes a WebSocket.
void serve_http(shard& owner, tcp_socket socket, const peer_info& peer);

}  // namespace quadscope::http
