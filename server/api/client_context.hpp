#pragma once

#include <optional>

#include "api/backend.hpp"
#include "rooms/local_room.hpp"
#include "streaming/frame_stream.hpp"

namespace quadscope::api {

/// The rate limiters of one connection. They persist across the requests of a keep-alive HTTP connection.
struct client_rate_limiters {
    common::rate_limiter calls, reply_bytes, rooms, input_bytes;
    std::string client_address;  ///< The key of the per-address limits.
};

/// The state of one connection that handlers use: its room, access level and subscriptions. Used only on the
/// connection's thread.
class client_context {
public:
    /// A client with a socket has `wake`, which is called when there may be a new message to send.
    client_context(backend& server_backend, common::event_loop& connection_loop,
                   std::shared_ptr<const rooms::auth_context> authorization, client_rate_limiters& limiters,
                   std::function<void()> wake = nullptr);

    backend& server;
    common::event_loop& loop;
    const std::shared_ptr<rooms::room_interface> room;
    const std::shared_ptr<rooms::local_room> local_room;  ///< The same as `room`. Null on an edge.
    const bool is_socket;
    client_rate_limiters& rate_limiters;
    /// Suppresses `wake` during a call, so that its reply is queued before the frame that it causes.
    bool is_wake_suppressed = false;

    const std::shared_ptr<const rooms::auth_context>& get_auth_context() const { return authorization_; }
    auth::access_level get_level() const { return authorization_->level; }
    bool has_access(auth::access_level required) const { return get_level() >= required; }
    /// Fails, naming `action`, unless the client has the level `required`. `watch` means read
    /// access to the room's current content.
    common::expected<> check_access(auth::access_level required, std::string_view action) const;
    /// Adopts `authorization`, which must be for the same room, if its level is higher than the current one.
    void upgrade_access(std::shared_ptr<const rooms::auth_context> authorization);
    bool is_geographic() const { return room->get_world_info().is_geographic; }
    const resources::client_limits& get_limits() const;
    /// Returns the budget for this client's messages, uploads and replies.
    const std::shared_ptr<resources::memory_budget>& get_memory_budget() const {
        return has_access(auth::access_level::control_main) ? server.memory : server.guest_memory;
    }
    /// Returns a loop for this client's expensive calls.
    common::event_loop& select_worker() const;

    const scenes::viewport& get_viewport() const { return viewport_; }
    void set_viewport(const scenes::viewport& viewport);
    void start_stream(const scenes::viewport& viewport, const streaming::stream_settings& settings);
    void stop_stream() { stream_.reset(); }
    void acknowledge_frame(std::uint32_t frame_number);

    void subscribe_to_stats(double hz);
    void unsubscribe_from_stats();

    /// Returns the latest pending `room.locked`, `room.changed` or `stats`, or null.
    std::shared_ptr<const std::string> take_notification();
    std::optional<streaming::frame_message> take_frame();
    void check_timeouts(common::clock::time_point now);

private:
    struct stats_subscription {
        stats_subscription(client_context& subscriber, double hz);

        client_context& owner;
        rooms::room_interface::usage_guard usage_guard;
        common::clock::duration interval;
        common::clock::time_point due_time = common::clock::now();
        bool is_pending = false;
    };

    void wake() const;
    static void schedule_stats(const std::shared_ptr<stats_subscription>& subscription);
    /// Joins or leaves the room according to the current access level.
    void update_room_membership();
    /// Ends the stream and the subscription of a viewer without the watch token once the room shows a user's data.
    void update_lock_state();

    std::shared_ptr<const rooms::auth_context> authorization_;
    std::function<void()> wake_;
    std::optional<rooms::room_interface::usage_guard> connection_guard_;
    std::optional<common::latest_value_channel<rooms::room_notification>::subscription> notification_subscription_;
    std::shared_ptr<const rooms::room_notification> pending_notification_;
    std::shared_ptr<stats_subscription> stats_;
    scenes::viewport viewport_;
    std::shared_ptr<streaming::frame_stream> stream_;
    std::uint32_t frames_sent_ = 0;
    bool is_locked_out_ = false, is_lock_notification_due_ = false;
};

}  // namespace quadscope::api
