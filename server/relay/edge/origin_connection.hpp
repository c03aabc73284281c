#pragma once

#include <atomic>
#include <future>
#include <map>
#include <mutex>

#include "relay/transport/messages.hpp"

namespace quadscope::relay {

/// An edge's connection to its origin. It opens a new channel whenever the previous one has closed. Use its members
/// only on its event loop, unless their comments say otherwise.
class origin_connection : public std::enable_shared_from_this<origin_connection> {
public:
    /// Receives the origin's message, or null if the channel has closed or none is open. An exception closes the
    /// channel.
    using handler = std::function<void(message*)>;

    /// Owns a subscription id, and unsubscribes on destruction. May be constructed and destroyed on any thread.
    class subscription_handle {
    public:
        explicit subscription_handle(origin_connection& origin)
            : id(++origin.last_id_), origin_(origin.weak_from_this()) {}
        subscription_handle(const subscription_handle&) = delete;
        subscription_handle& operator=(const subscription_handle&) = delete;
        ~subscription_handle();

        const std::int64_t id;

    private:
        std::weak_ptr<origin_connection> origin_;
    };

    /// Throws what `broker::connect` throws.
    explicit origin_connection(const broker_options& options);
    ~origin_connection() { stop(); }

    /// Call it from another thread. Returns after the first attempt to connect to the origin.
    void start();
    /// Call it from another thread.
    void stop();

    common::event_loop& get_event_loop() { return loop_; }

    /// Returns why the origin is unavailable or unhealthy, if it is. Thread-safe.
    std::optional<std::string> get_health_error() const;

    /// Creates or updates a subscription, which is sent again on each new channel.
    void subscribe(std::int64_t id, json head, handler on_message);
    /// Sends `request` at most once, and calls `on_reply` once. Returns false, with no effect, if no channel is
    /// established.
    bool send_request(outgoing_message request, handler on_reply);

private:
    struct subscription {
        json head;
        handler on_message;
    };

    void open_channel();
    void close_channel(const std::string& reason);
    void on_heartbeat();
    void on_packet(const packet& received);
    void on_status(const json& status);
    void dispatch_message(message& received);
    void unsubscribe(std::int64_t id);
    void set_health_error(std::optional<std::string> reason);

    const std::string name_;
    const subjects subjects_;
    const std::string inbox_;  ///< Prefix of each channel's `address_`.
    common::event_loop loop_{"relay"};
    std::unique_ptr<broker> broker_;
    std::atomic<std::int64_t> last_id_ = 0;

    std::optional<message_channel> channel_;
    std::uint64_t opened_channel_count_ = 0;
    std::int64_t channel_heartbeat_count_ = 0;  ///< Since `channel_` was opened.
    std::string address_;
    bool is_established_ = false;  ///< The origin has sent its status on this channel.
    std::optional<std::promise<void>> first_attempt_;
    std::map<std::int64_t, subscription> subscriptions_;
    std::map<std::int64_t, handler> requests_;

    mutable std::mutex mutex_;
    std::optional<std::string> health_error_;
};

}  // namespace quadscope::relay
