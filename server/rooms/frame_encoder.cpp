#include "rooms/frame_encoder.hpp"

#include "common/stopwatch.hpp"

namespace quadscope::rooms {

void frame_encoder::set_snapshot(std::shared_ptr<const room_snapshot> snapshot) {
    const std::scoped_lock lock(mutex_);
    snapshot_.swap(snapshot);
    if (channels_.empty()) return;
    is_snapshot_new_ = true;
    schedule_encode();
}

std::shared_ptr<common::latest_value_channel<encoded_frame>> frame_encoder::get_frame_channel(
    const scenes::view_key& key) {
    const std::scoped_lock lock(mutex_);
    // A paused room has no new snapshot to trigger the cleanup, while its viewers may use any number of keys.
    if (channels_.size() > 2 * size_after_cleanup_ + 64) erase_expired();
    auto& entry = *channels_.try_emplace(key).first;
    auto frames = entry.second.frames.lock();
    if (frames) return frames;
    entry.second.frames = frames = std::make_shared<common::latest_value_channel<encoded_frame>>();
    enqueue_channel(entry);
    schedule_encode();
    return frames;
}

void frame_encoder::enqueue_channel(channel_map::value_type& entry) {
    if (!std::exchange(entry.second.is_queued, true)) queue_.push_back(&entry);
}

void frame_encoder::erase_expired() {
    std::erase_if(channels_,
                  [](const auto& entry) { return !entry.second.is_queued && entry.second.frames.expired(); });
    size_after_cleanup_ = channels_.size();
}

void frame_encoder::schedule_encode() {
    if (!std::exchange(is_encode_scheduled_, true)) {
        loop_.post(common::bind_weak(weak_from_this(), &frame_encoder::encode_next_frame));
    }
}

void frame_encoder::encode_next_frame() {
    std::unique_lock lock(mutex_);
    is_encode_scheduled_ = false;
    if (std::exchange(is_snapshot_new_, false)) {
        erase_expired();
        for (auto& entry : channels_) enqueue_channel(entry);
    }
    if (queue_.empty()) return;
    auto& entry = *queue_.front();
    queue_.pop_front();
    entry.second.is_queued = false;
    if (!queue_.empty()) schedule_encode();
    const auto key = entry.first;
    const auto frames = entry.second.frames.lock();
    const auto snapshot = snapshot_;
    lock.unlock();
    if (!frames) return;

    common::stopwatch timer;
    auto body = snapshot->state->encode_frame(key, snapshot->status);
    const auto nanoseconds = timer.take_elapsed_ns();
    *encode_ns_ = nanoseconds;
    metrics_.encode_seconds.Observe(static_cast<double>(nanoseconds) / 1e9);
    const bool is_paused = snapshot->status.paused;
    encoded_frame frame{snapshot->get_descriptor().id,  snapshot->time_ms, is_paused,
                        snapshot->state->summary.world, std::move(body),   snapshot->state->summary.shows_user_data};
    frames->publish(std::make_shared<const encoded_frame>(std::move(frame)), /*is_transient=*/!is_paused);
}

}  // namespace quadscope::rooms
