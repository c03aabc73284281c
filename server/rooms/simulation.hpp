#pragma once

#include "rooms/prepared_command.hpp"

namespace quadscope::rooms {

/// A room's scene, parameters and tick. It belongs to the room's thread. After an exception, call `roll_back`.
class simulation {
public:
    simulation(scene_setup setup, const scenes::scene_quota& quota, const scenes::room_status& status = {})
        : quota_(quota), settings_(std::move(setup.settings)), scene_(std::move(setup.instance)), status_(status) {}

    /// `committed` describes the last published state. Returns what the result of the command's call needs beside the
    /// next snapshot, as an object. Throws request_error.
    json apply(prepared_command& change, const scenes::state_summary& committed);
    void advance(std::uint64_t ticks);

    bool is_paused() const { return status_.paused; }
    const scenes::scene_quota& get_quota() const { return quota_; }
    /// Returns the peak memory of the configured scene with `snapshot_count` snapshots alive.
    std::size_t estimate_memory_bytes(unsigned snapshot_count) {
        return get_scene().estimate_memory_bytes(snapshot_count);
    }
    std::shared_ptr<const room_snapshot> compute_snapshot(double tick_rate);

    /// Whether anything may have changed since `mark_committed` or `roll_back`.
    bool is_modified() const { return is_modified_; }
    void mark_committed() { is_modified_ = false; }
    /// Restores `committed`, a snapshot of this simulation, from any scene state. It only frees memory; the scene is
    /// forked from that snapshot on its next use.
    void roll_back(const room_snapshot& committed) noexcept;

private:
    struct command_visitor;

    scenes::scene& get_scene();
    void adopt_scene(scene_setup setup);
    void apply_settings(scene_settings settings);

    scenes::scene_quota quota_;
    std::shared_ptr<const scene_settings> settings_;
    std::unique_ptr<scenes::scene> scene_;  ///< Null after `roll_back`.
    std::shared_ptr<const scenes::scene_state> state_to_fork_;
    scenes::room_status status_;
    bool is_modified_ = false;
};

}  // namespace quadscope::rooms
