#pragma once

#include <algorithm>

#include "common/clock.hpp"
#include "scenes/scene.hpp"

namespace quadscope::rooms {

/// Computes the time of the next tick, and measures the actual tick rate.
class tick_schedule {
public:
    static constexpr common::clock::duration period =
        common::clock::duration(std::chrono::seconds(1)) / scenes::ticks_per_second;

    /// Call it after a pause or a suspension. Missed ticks are skipped.
    void restart(common::clock::time_point now) {
        due_time_ = now + period;
        sample_start_time_ = now;
        sample_tick_count_ = 0;
    }

    void count_tick(common::clock::time_point now) {
        // Catch up by at most one tick, so that no backlog forms.
        due_time_ = std::max(due_time_ + period, now - period);
        ++sample_tick_count_;
        if (now - sample_start_time_ < std::chrono::milliseconds(500)) return;
        tick_rate_ = sample_tick_count_ / common::to_seconds(now - sample_start_time_);
        sample_start_time_ = now;
        sample_tick_count_ = 0;
    }

    common::clock::time_point get_due_time() const { return due_time_; }
    double get_tick_rate() const { return tick_rate_; }

private:
    common::clock::time_point due_time_, sample_start_time_;
    int sample_tick_count_ = 0;
    double tick_rate_ = scenes::ticks_per_second;
};

}  // namespace quadscope::rooms
