#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>

#include "common/task.hpp"
#include "resources/memory_budget.hpp"
#include "resources/server_limits.hpp"
#include "rooms/frame_encoder.hpp"
#include "rooms/simulation.hpp"
#include "rooms/tick_schedule.hpp"

namespace quadscope::rooms {

struct room_threads {
    common::event_loop& ticks;
    common::event_loop& background;           ///< Prepares changes that would delay a tick.
    common::event_loop& encode;               ///< Encodes shared views and controllers' views.
    common::event_loop& low_priority_encode;  ///< Encodes the views of individual watchers.
};

/// A simulation that ticks on one thread and publishes snapshots. Members are thread-safe unless documented otherwise.
class local_room final : public room_interface, public std::enable_shared_from_this<local_room> {
public:
    /// Blocks while it computes the first snapshot. Throws request_error if the scene exceeds `budget`.
    local_room(std::string id, auth::room_credentials credentials, simulation initial_simulation,
               const room_threads& threads, std::shared_ptr<resources::memory_budget> budget,
               const resources::server_limits& limits, resources::server_metrics& metrics);

    const std::string& get_id() const override { return id_; }
    const auth::room_credentials& get_credentials() const { return credentials_; }

    const scenes::scene_quota& get_quota() const { return quota_; }
    /// Returns the bytes that the room has reserved in its budget.
    std::size_t get_memory_bytes() const { return memory_.get_bytes(); }

    std::shared_ptr<const room_snapshot> get_snapshot() const;
    /// Like `get_snapshot`, but throws request_error unless `level` may read the snapshot.
    std::shared_ptr<const room_snapshot> get_readable_snapshot(auth::access_level level) const;
    json describe(const room_snapshot& snapshot, bool can_control) const;
    int count_viewers() const;
    json get_statistics(const room_snapshot& snapshot) const;

    common::event_loop& get_tick_loop() const { return loop_; }
    common::event_loop& get_background_loop() const { return background_loop_; }

    /// Returns the result of a change from the new snapshot, and the members that `simulation::apply` returned.
    using result_builder = std::function_ref<json(const room_snapshot&, json)>;
    /// Prepares `change` on the thread that it needs, commits it, and returns its result as JSON text. `memory` covers
    /// the preparation. If it throws, the room is unchanged.
    common::task<std::string> apply(command change, common::event_loop& worker, resources::memory_reservation& memory,
                                    result_builder make_result);
    /// The two halves of `apply`. `commit` runs only on the room's thread. It computes the next snapshot and the result
    /// within the memory budget, and then publishes them without throwing.
    prepared_command prepare(command change, resources::memory_reservation& memory) const;
    std::string commit(prepared_command change, result_builder make_result);

    world_info get_world_info() const override;
    /// Returns an error if one tick or change has run for longer than `stall_timeout`, or the last tick failed.
    std::optional<std::string> get_health_error() const override;
    std::shared_ptr<common::latest_value_channel<encoded_frame>> get_frame_channel(const scenes::view_key& key,
                                                                                   bool is_controller) override;
    /// Serializes `room.changed` for the latest snapshot.
    std::shared_ptr<const room_notification> create_notification() const;
    std::shared_ptr<const stats_update> get_stats_update() const override;
    void record_activity() override;

    bool is_unused_since(common::clock::time_point time) const;
    /// Stops the ticks, and makes the room's connections close.
    void mark_ended() { has_ended_ = true; }
    bool has_ended() const override { return has_ended_; }

private:
    void add_usage(usage_type type, int delta) override;
    int get_usage_count(usage_type type) const { return usage_counts_[static_cast<std::size_t>(type)]; }
    // These two require `mutex_` to be locked.
    void resume_ticking();
    void schedule_notification(common::clock::duration min_interval);

    void schedule_tick();
    void run_tick();
    std::size_t estimate_memory_bytes();
    /// Throws request_error if the snapshot exceeds the budget; before computing it if the estimate already does.
    std::shared_ptr<const room_snapshot> compute_snapshot_within_budget();
    std::shared_ptr<const room_snapshot> compute_snapshot();
    void commit_snapshot(const std::shared_ptr<const room_snapshot>& snapshot);
    void roll_back(std::size_t reserved_bytes) noexcept;
    void publish_notification(common::clock::time_point due_time);

    const std::string id_;
    const auth::room_credentials credentials_;
    const scenes::scene_quota quota_;
    /// How many snapshots can be alive at once: the latest, the next, and one that an encoder on another thread holds.
    const unsigned snapshot_count_;
    const resources::server_limits& limits_;
    resources::server_metrics& metrics_;
    common::event_loop &loop_, &background_loop_;
    const std::shared_ptr<std::atomic<std::uint64_t>> encode_ns_ = std::make_shared<std::atomic<std::uint64_t>>(0);
    const std::shared_ptr<frame_encoder> shared_encoder_, low_priority_encoder_;
    std::atomic<common::clock::time_point> compute_start_time_ = common::clock::time_point::max();
    std::atomic<bool> has_ended_ = false, has_tick_failed_ = false;

    // Only on the room's thread.
    resources::memory_reservation memory_;
    simulation simulation_;
    tick_schedule schedule_;

    mutable std::mutex mutex_;
    std::shared_ptr<const room_snapshot> snapshot_;
    std::array<int, usage_type_count> usage_counts_{};
    bool is_ticking_ = false;
    common::clock::time_point suspend_time_, last_use_time_ = common::clock::now();
    common::clock::time_point last_notification_time_, next_notification_time_ = common::clock::time_point::max();
};

}  // namespace quadscope::rooms
