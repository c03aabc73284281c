#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "resources/server_metrics.hpp"
#include "rooms/room_interface.hpp"
#include "rooms/room_snapshot.hpp"

namespace quadscope::rooms {

/// Encodes a room's latest snapshot once for each subscribed view key. Keys are served round-robin, so if the thread
/// can't encode all of them within a tick, each gets a lower frame rate.
class frame_encoder : public std::enable_shared_from_this<frame_encoder> {
public:
    /// `encode_ns` receives the encoding time of each frame.
    frame_encoder(common::event_loop& loop, resources::server_metrics& metrics,
                  std::shared_ptr<std::atomic<std::uint64_t>> encode_ns)
        : loop_(loop), metrics_(metrics), encode_ns_(std::move(encode_ns)) {}

    void set_snapshot(std::shared_ptr<const room_snapshot> snapshot);

    /// Frames for `key` are encoded for as long as a pointer to the returned channel exists.
    std::shared_ptr<common::latest_value_channel<encoded_frame>> get_frame_channel(const scenes::view_key& key);

private:
    struct channel {
        std::weak_ptr<common::latest_value_channel<encoded_frame>> frames;
        bool is_queued = false;
    };
    using channel_map = std::unordered_map<scenes::view_key, channel, scenes::view_key_hash>;

    // These three require `mutex_` to be locked.
    void enqueue_channel(channel_map::value_type& entry);
    void erase_expired();
    void schedule_encode();

    void encode_next_frame();

    common::event_loop& loop_;
    resources::server_metrics& metrics_;
    std::shared_ptr<std::atomic<std::uint64_t>> encode_ns_;

    std::mutex mutex_;
    std::shared_ptr<const room_snapshot> snapshot_;
    bool is_snapshot_new_ = false;
    bool is_encode_scheduled_ = false;
    channel_map channels_;
    std::deque<channel_map::value_type*> queue_;
    std::size_t size_after_cleanup_ = 0;
};

}  // namespace quadscope::rooms
