#include "api/client_context.hpp"

#include <format>

namespace quadscope::api {

client_context::client_context(backend& server_backend, common::event_loop& connection_loop,
                               std::shared_ptr<const rooms::auth_context> authorization, client_rate_limiters& limiters,
                               std::function<void()> wake)
    : server(server_backend),
      loop(connection_loop),
      room(authorization->room),
      local_room(authorization->local),
      is_socket(wake != nullptr),
      rate_limiters(limiters),
      authorization_(std::move(authorization)),
      wake_(std::move(wake)) {
    update_room_membership();
}

void client_context::wake() const {
    if (!is_wake_suppressed) wake_();
}

common::expected<> client_context::check_access(auth::access_level required, std::string_view action) const {
    if (room->has_ended()) return common::make_error(common::error_kind::unsupported, "the room has ended");
    if (required == auth::access_level::watch && has_access(required))
        return auth::check_read_access(get_level(), room->shows_user_data());
    if (has_access(required)) return {};
    if (authorization_->state == rooms::auth_context::auth_state::pending) {
        return common::make_error(common::error_kind::origin_unavailable, authorization_->describe_pending_state());
    }
    return common::make_error(
        common::error_kind::unauthorized,
        std::format("{} needs {}: send the token as 'Authorization: Bearer TOKEN', or call control.unlock", action,
                    has_access(auth::access_level::control_room) ? "control of the main room"
                    : has_access(auth::access_level::watch)      ? "control"
                                                                 : "a token on this private server"));
}

void client_context::upgrade_access(std::shared_ptr<const rooms::auth_context> authorization) {
    if (authorization->level > authorization_->level) authorization_ = std::move(authorization);
    if (has_access(auth::access_level::watch_data)) is_lock_notification_due_ = false;
    update_room_membership();
}

void client_context::update_room_membership() {
    if (has_access(auth::access_level::watch) == connection_guard_.has_value()) return;
    if (connection_guard_) {
        stop_stream();
        unsubscribe_from_stats();
        notification_subscription_.reset();
        pending_notification_.reset();
        return connection_guard_.reset();
    }
    connection_guard_.emplace(room, rooms::room_interface::usage_type::connection);
    if (!is_socket) return;
    notification_subscription_.emplace(room->get_notification_channel(), loop, [this](const auto& notification) {
        pending_notification_ = notification;
        wake();
    });
}

const resources::client_limits& client_context::get_limits() const {
    return has_access(auth::access_level::control_main) ? server.limits.controller : server.limits.watcher;
}

common::event_loop& client_context::select_worker() const {
    if (!has_access(auth::access_level::control_main)) return server.watcher_worker;
    return server.controller_workers[server.next_controller_worker++ % server.controller_workers.size()];
}

void client_context::set_viewport(const scenes::viewport& viewport) {
    viewport_ = viewport;
    if (stream_) stream_->set_viewport(viewport_, has_access(auth::access_level::control_main));
}

void client_context::start_stream(const scenes::viewport& viewport, const streaming::stream_settings& settings) {
    stream_ = std::make_shared<streaming::frame_stream>(room, settings, loop, server.metrics, [this] { wake(); });
    set_viewport(viewport);
}

void client_context::acknowledge_frame(std::uint32_t frame_number) {
    if (stream_) stream_->acknowledge_frame(frame_number);
}

client_context::stats_subscription::stats_subscription(client_context& subscriber, double hz)
    : owner(subscriber),
      usage_guard(subscriber.room, rooms::room_interface::usage_type::subscription),
      interval(common::from_seconds(1 / hz)) {}

void client_context::subscribe_to_stats(double hz) {
    stats_ = std::make_shared<stats_subscription>(*this, hz);
    schedule_stats(stats_);
}

void client_context::unsubscribe_from_stats() {
    stats_.reset();
}

void client_context::schedule_stats(const std::shared_ptr<stats_subscription>& subscription) {
    subscription->is_pending = true;
    subscription->due_time = std::max(subscription->due_time + subscription->interval, common::clock::now());
    subscription->owner.loop.post_at(subscription->due_time, [weak = std::weak_ptr(subscription)] {
        if (const auto locked = weak.lock()) schedule_stats(locked);
    });
    subscription->owner.wake();
}

std::shared_ptr<const std::string> client_context::take_notification() {
    if (!has_access(auth::access_level::watch)) return nullptr;
    if (std::exchange(is_lock_notification_due_, false)) {
        static const auto text = std::make_shared<const std::string>(
            protocol::format_notification("room.locked", protocol::to_text({{"message", auth::locked_room_message}})));
        return text;
    }
    const auto notification = std::exchange(pending_notification_, nullptr);
    if (notification && auth::may_read(get_level(), notification->shows_user_data)) {
        return {notification, has_access(auth::access_level::control_room) ? &notification->for_controllers
                                                                           : &notification->for_watchers};
    }
    const auto update = stats_ && stats_->is_pending ? room->get_stats_update() : nullptr;
    if (!update || !auth::may_read(get_level(), update->shows_user_data)) return nullptr;
    stats_->is_pending = false;
    return {update, &update->text};
}

std::optional<streaming::frame_message> client_context::take_frame() {
    auto message = stream_ ? stream_->take_frame(frames_sent_ + 1, get_level()) : std::nullopt;
    if (message) ++frames_sent_;
    return message;
}

void client_context::update_lock_state() {
    const bool was_locked_out =
        std::exchange(is_locked_out_, get_level() == auth::access_level::watch && room->shows_user_data());
    if (!is_locked_out_ || (was_locked_out && !stream_ && !stats_)) return;
    stop_stream();
    unsubscribe_from_stats();
    is_lock_notification_due_ = true;
    wake();
}

void client_context::check_timeouts(common::clock::time_point now) {
    update_room_membership();
    update_lock_state();
    if (stream_) stream_->check_timeouts(now);
    if (stats_ && stats_->is_pending) wake();
}

}  // namespace quadscope::api
