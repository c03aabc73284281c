#include "streaming/frame_stream.hpp"

#include "rooms/tick_schedule.hpp"

namespace quadscope::streaming {
namespace {

/// Ticks jitter, and a frame that comes this much early still counts as on time.
constexpr auto rate_tolerance = rooms::tick_schedule::period * 3 / 2;

}  // namespace

frame_stream::frame_stream(const std::shared_ptr<rooms::room_interface>& room, const stream_settings& settings,
                           common::event_loop& loop, resources::server_metrics& metrics, std::function<void()> wake)
    : room_(room),
      usage_guard_(room, rooms::room_interface::usage_type::stream),
      settings_(settings),
      loop_(loop),
      metrics_(metrics),
      wake_(std::move(wake)),
      world_(room->get_world_info().world),
      window_(settings.fps) {}

void frame_stream::set_viewport(const scenes::viewport& viewport, bool is_controller) {
    viewport_ = viewport;
    is_controller_ = is_controller;
    subscribe();
}

void frame_stream::subscribe() {
    needs_new_key_ = awaits_first_frame_;
    if (needs_new_key_) return;
    auto channel =
        room_->get_frame_channel(scenes::make_view_key(viewport_, world_, lod_.get_lod_level()), is_controller_);
    subscription_.emplace(std::move(channel), loop_, [this](const auto& frame) {
        // The value from `get_latest_value` may also be delivered here.
        if (frame != last_received_.lock()) receive_frame(frame);
    });
    awaits_first_frame_ = true;
    if (const auto frame = subscription_->get_latest_value()) receive_frame(frame);
}

void frame_stream::receive_frame(const std::shared_ptr<const rooms::encoded_frame>& frame) {
    if (pending_frame_ && was_pending_frame_due_) metrics_.frames_dropped.Increment();
    last_received_ = pending_frame_ = frame;
    is_paused_ = frame->is_paused;
    was_pending_frame_due_ = is_due(common::clock::now());
    if (was_pending_frame_due_) lod_.record_due(frame->body.size());

    awaits_first_frame_ = false;
    const bool has_world_changed = std::exchange(world_, frame->world) != frame->world;
    if (std::exchange(needs_new_key_, false) || has_world_changed) {
        loop_.post(common::bind_weak(weak_from_this(), &frame_stream::subscribe));
    }
    wake_();
}

bool frame_stream::is_due(common::clock::time_point now) const {
    return rate_limiter_.is_available(now, rate_tolerance);
}

void frame_stream::acknowledge_frame(std::uint32_t frame_number) {
    lod_.record_delivered(window_.record_ack(frame_number, common::clock::now()));
    if (pending_frame_) wake_();
}

std::optional<frame_message> frame_stream::take_frame(std::uint32_t frame_number, auth::access_level level) {
    if (pending_frame_ && !auth::may_read(level, pending_frame_->shows_user_data)) pending_frame_.reset();
    if (!pending_frame_) return std::nullopt;
    const auto now = common::clock::now();
    if (!is_due(now)) {
        // In a running room the next tick's frame triggers a retry, which saves thousands of timers.
        if (is_paused_ && !std::exchange(has_timer_, true)) {
            loop_.post_at(rate_limiter_.get_available_time(rate_tolerance),
                          common::bind_weak(weak_from_this(), [](frame_stream& self) {
                              self.has_timer_ = false;
                              self.wake_();
                          }));
        }
        return std::nullopt;
    }
    if (settings_.uses_acks && !window_.has_capacity(now)) return std::nullopt;

    frame_message message{{.scene = pending_frame_->scene, .number = frame_number, .time_ms = pending_frame_->time_ms},
                          nullptr};
    message.encoded.swap(pending_frame_);
    rate_limiter_.consume(1, settings_.fps, now);
    if (!awaits_first_frame_) subscription_->suspend_until(rate_limiter_.get_available_time(rate_tolerance));
    if (!settings_.uses_acks) {
        lod_.record_delivered(1);
    } else if (window_.record_sent(frame_number, now)) {
        message.header.flags = protocol::frame_header::ack_requested_flag;
    }
    metrics_.frames_sent.Increment();
    metrics_.frame_bytes.Increment(static_cast<double>(sizeof message.header + message.encoded->body.size()));
    return message;
}

void frame_stream::check_timeouts(common::clock::time_point now) {
    if (lod_.update_level(is_paused_, now)) subscribe();
    // In a paused room, no tick triggers a retry after the frames in flight were lost.
    if (pending_frame_ && is_paused_) wake_();
}

}  // namespace quadscope::streaming
