// The WebSocket client of the commands `run_ctl` and `loadtest`.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/event_loop.hpp"
#include "common/server_url.hpp"

namespace quadscope::client {

/// A reply that is nested deeper is rejected unparsed.
inline constexpr std::size_t max_reply_depth = 64;

/// Used only on its event loop, which also calls its event handlers.
class websocket_client {
public:
    struct events {
        std::function<void()> on_open;
        /// The message is valid until the next `read`.
        std::function<void(std::string_view message, bool is_binary)> on_message;
        /// Called at most once, and last. The reason is a sentence for the user.
        std::function<void(const std::string& reason)> on_end;
    };

    virtual ~websocket_client() = default;

    /// Starts reading the next message.
    virtual void read() = 0;
    virtual void send(std::string text) = 0;
};

/// A server whose host name has been resolved, and to which any number of clients can connect.
class remote_server {
public:
    /// The address names the room and holds the token. Throws std::runtime_error.
    explicit remote_server(const common::server_url& address);

    /// Call it on `loop`.
    std::shared_ptr<websocket_client> connect(common::event_loop& loop, websocket_client::events handlers) const;

    struct impl;

private:
    std::shared_ptr<impl> impl_;
};

}  // namespace quadscope::client
