#pragma once

#include <cstdint>

#include "scenes/scene.hpp"

namespace quadscope::scenes {

/// Simulated time. It counts ticks instead of accumulating seconds, so ten steps of one tick equal one step of ten
/// exactly.
class scene_clock {
public:
    double get_seconds() const { return base_seconds_ + static_cast<double>(ticks_) * speed_ / ticks_per_second; }

    void advance(std::uint64_t ticks) { ticks_ += ticks; }

    void reset() {
        base_seconds_ = 0;
        ticks_ = 0;
    }

    void set_speed(double speed) {
        if (speed == speed_) return;
        base_seconds_ = get_seconds();
        ticks_ = 0;
        speed_ = speed;
    }

private:
    double base_seconds_ = 0;  ///< The time of the last change of speed.
    std::uint64_t ticks_ = 0;
    double speed_ = 1;
};

}  // namespace quadscope::scenes
