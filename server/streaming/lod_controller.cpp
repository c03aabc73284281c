#include "streaming/lod_controller.hpp"

#include <utility>

#include "scenes/view_key.hpp"

namespace quadscope::streaming {
namespace {

constexpr auto period = std::chrono::seconds(2);
constexpr double min_usable_fps = 5;
/// Restoring one level multiplies the bytes by about four, and the rate must stay above `min_usable_fps`.
constexpr double restore_fps = 30;
constexpr unsigned good_periods_to_restore = 2;
/// With smaller frames, bandwidth is not the bottleneck.
constexpr std::size_t min_frame_bytes_to_reduce = 4096;

}  // namespace

bool lod_controller::update_level(bool is_paused, common::clock::time_point now) {
    if (now - period_start_ < period) return false;
    const double seconds = common::to_seconds(now - std::exchange(period_start_, now));
    const double due_fps = static_cast<double>(std::exchange(due_count_, 0)) / seconds;
    const double delivered_fps = static_cast<double>(std::exchange(delivered_count_, 0)) / seconds;
    const unsigned previous_level = lod_level_;

    good_period_count_ = delivered_fps >= restore_fps || delivered_fps >= 0.9 * due_fps ? good_period_count_ + 1 : 0;
    // A viewer that acknowledges no frame is inactive, not slow.
    const bool is_slow = delivered_fps > 0 && delivered_fps < min_usable_fps && delivered_fps < due_fps / 2;
    if (is_paused) {
        lod_level_ = 0;
    } else if (is_slow && frame_bytes_ >= min_frame_bytes_to_reduce && lod_level_ < scenes::max_lod_level) {
        ++lod_level_;
    } else if (good_period_count_ >= good_periods_to_restore && lod_level_ > 0) {
        --lod_level_;
        good_period_count_ = 0;
    }
    return lod_level_ != previous_level;
}

}  // namespace quadscope::streaming
