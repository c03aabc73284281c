#include "streaming/ack_window.hpp"

#include <algorithm>
#include <cmath>

namespace quadscope::streaming {
namespace {

constexpr double slack_seconds = 0.13;
constexpr std::size_t min_window_size = 2;
/// An acknowledgement costs the server about as much as a frame.
constexpr std::size_t max_frames_per_ack = 8;
constexpr auto loss_timeout = std::chrono::seconds(2);
constexpr auto min_rtt_lifetime = std::chrono::seconds(4);

}  // namespace

bool ack_window::has_capacity(common::clock::time_point now) {
    if (!in_flight_.empty() && now - in_flight_.front().time >= loss_timeout) {
        // In a paused room, frames without an ack request may stay unacknowledged. That is not a loss.
        if (in_flight_.size() > frames_since_ack_request_) size_ = min_window_size;
        std::erase_if(in_flight_, [&](const sent_frame& frame) { return now - frame.time >= loss_timeout; });
    }
    if (in_flight_.empty()) is_draining_ = false;
    // After the window shrank, it may hold only frames without an ack request.
    return (in_flight_.size() < size_ && !is_draining_) || in_flight_.size() <= frames_since_ack_request_;
}

bool ack_window::record_sent(std::uint32_t frame_number, common::clock::time_point now) {
    in_flight_.push_back({frame_number, static_cast<std::uint32_t>(in_flight_.size() + 1), now});
    is_draining_ = in_flight_.size() > 1 && min_rtt_seconds_ > 0 && now - min_rtt_confirmed_time_ > min_rtt_lifetime;
    const bool requests_ack = is_draining_ || in_flight_.size() >= size_ ||
                              frames_since_ack_request_ + 1 >= std::min(size_ / 2, max_frames_per_ack);
    frames_since_ack_request_ = requests_ack ? 0 : frames_since_ack_request_ + 1;
    return requests_ack;
}

std::size_t ack_window::record_ack(std::uint32_t frame_number, common::clock::time_point now) {
    const auto frame = std::ranges::find(in_flight_, frame_number, &sent_frame::frame_number);
    if (frame == in_flight_.end()) return 0;
    const auto acknowledged_count = static_cast<std::size_t>(frame - in_flight_.begin() + 1);
    resize(*frame, acknowledged_count, now);
    in_flight_.erase(in_flight_.begin(), frame + 1);
    return acknowledged_count;
}

void ack_window::resize(const sent_frame& frame, std::size_t acknowledged_count, common::clock::time_point now) {
    const double rtt_seconds = std::max(common::to_seconds(now - frame.time), 1e-6);
    // Only a frame that was not queued behind another can show that the minimum RTT increased.
    const bool is_outdated = frame.in_flight_count == 1 && now - min_rtt_confirmed_time_ > min_rtt_lifetime;
    if (min_rtt_seconds_ == 0 || rtt_seconds < min_rtt_seconds_ || is_outdated) min_rtt_seconds_ = rtt_seconds;

    const auto compute_window_size = [&](double rate) {
        return std::max(min_window_size,
                        static_cast<std::size_t>(std::ceil(rate * (min_rtt_seconds_ + slack_seconds))));
    };
    if (rtt_seconds <= min_rtt_seconds_ + slack_seconds / 2) {
        min_rtt_confirmed_time_ = now;
        size_ = std::min(size_ + acknowledged_count, std::max(compute_window_size(fps_), 2 * max_frames_per_ack));
    } else if (rtt_seconds > min_rtt_seconds_ + slack_seconds) {
        size_ = std::min(size_, compute_window_size(frame.in_flight_count / rtt_seconds));
    }
}

}  // namespace quadscope::streaming
