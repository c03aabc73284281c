#pragma once

#include <cstddef>

#include "common/clock.hpp"

namespace quadscope::streaming {

/// Reduces a viewer's level of detail when its frame rate falls below `min_usable_fps`, and restores it when the rate
/// recovers. Level 0 is full detail.
class lod_controller {
public:
    /// Records a frame that the viewer's rate allowed, whether or not it was sent.
    void record_due(std::size_t bytes) {
        ++due_count_;
        frame_bytes_ = bytes;
    }
    void record_delivered(std::size_t frame_count) { delivered_count_ += frame_count; }

    /// Returns whether the level changed.
    bool update_level(bool is_paused, common::clock::time_point now);

    unsigned get_lod_level() const { return lod_level_; }

private:
    unsigned lod_level_ = 0;
    common::clock::time_point period_start_;
    std::size_t due_count_ = 0, delivered_count_ = 0, frame_bytes_ = 0;
    unsigned good_period_count_ = 0;
};

}  // namespace quadscope::streaming
