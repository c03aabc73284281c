#pragma once

#include <future>

#include "client/websocket_client.hpp"
#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::client {

/// A blocking JSON-RPC client for one room, with one call at a time. Failures throw std::runtime_error.
class rpc_client {
public:
    explicit rpc_client(const common::server_url& address);
    rpc_client(const rpc_client&) = delete;
    rpc_client& operator=(const rpc_client&) = delete;
    ~rpc_client() { loop_.stop(); }

    protocol::json call(std::string_view method, const protocol::json& params = protocol::json::object());

    /// Waits for the next notification of this name, and returns its parameters.
    protocol::json wait_for_notification(std::string_view notification);

private:
    /// Runs `request` on `loop_`, and blocks until `resolve_pending` supplies the result.
    std::string run_and_wait(std::function<void()> request);
    void resolve_pending(std::string_view text);
    protocol::json receive_message();

    common::event_loop loop_{"ctl"};
    // Only on the loop.
    std::shared_ptr<websocket_client> socket_;
    std::shared_ptr<std::promise<std::string>> pending_result_;
    std::optional<std::string> end_reason_;
};

}  // namespace quadscope::client
