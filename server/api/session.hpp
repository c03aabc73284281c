#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "api/rpc_message.hpp"

namespace quadscope::api {

/// Text or a frame.
struct outgoing_message {
    std::shared_ptr<const std::string> text;
    std::optional<streaming::frame_message> frame;

    explicit operator bool() const { return text || frame; }
};

/// The protocol state of one WebSocket, independent of the transport, which passes messages to `receive` and calls
/// `take_message` whenever it can write. Calls run one at a time, in order. Used only on the connection's thread.
class session : public std::enable_shared_from_this<session> {
public:
    /// `wake` is called when the result of `take_message`, `accepts_input` or `is_idle` may have changed.
    /// `rate_limiters` must outlive the session.
    session(backend& server, common::event_loop& loop, std::shared_ptr<const rooms::auth_context> authorization,
            client_rate_limiters& rate_limiters, std::function<void()> wake);

    const rooms::auth_context& get_auth_context() const { return *client_.get_auth_context(); }
    std::size_t get_max_message_bytes() const { return client_.get_limits().max_message_bytes; }
    /// Counts the rejection of a message over `get_max_message_bytes()`, and returns its error.
    common::request_error reject_oversized_message() const { return api::reject_oversized_message(client_); }

    /// While it is false, the transport leaves messages in the socket.
    bool accepts_input(common::clock::time_point now) const;
    void receive(std::string_view text);
    /// Answers, in its turn, a message of `byte_count` bytes that the transport had no memory for.
    void report_unreceived(std::size_t byte_count);

    /// Replies go first, then notifications, then a frame.
    outgoing_message take_message();
    /// Whether all received messages have been processed.
    bool is_idle() const { return messages_.empty(); }

    /// Call this a few times a second.
    void check_timeouts(common::clock::time_point now) { client_.check_timeouts(now); }

private:
    void enqueue_message(rpc_message message);
    /// Starts the tasks that the queued messages need.
    void start_tasks();
    /// `self` keeps the session alive while the task is suspended.
    task<> run_messages(std::shared_ptr<session> self);
    task<> parse_message(std::shared_ptr<session> self, rpc_message& queued);
    bool can_run_message() const;
    /// Starts parsing the first two queued messages, so that the second is ready when the first completes.
    void parse_ahead();
    void enqueue_reply(std::shared_ptr<const std::string> text);

    std::function<void()> wake_;
    bool is_running_ = false;
    std::list<rpc_message> messages_;
    std::size_t message_bytes_ = 0;
    std::list<std::shared_ptr<const std::string>> replies_;
    std::size_t reply_bytes_ = 0;
    client_context client_;
};

}  // namespace quadscope::api
