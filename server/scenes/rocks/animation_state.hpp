#pragma once

#include <algorithm>
#include <cmath>

#include "scenes/rocks/rock_layout.hpp"

namespace quadscope::scenes::rocks {

/// The displayed large rock and its animation stage.
struct animation_state {
    std::uint8_t large_rock, stage;
    float morph;  ///< Blend weight from the previous stage (0) to `stage` (1). Stage 0 blends from the previous rock's
                  ///< last stage.
};

inline animation_state compute_animation_state(double seconds) {
    constexpr double rock_seconds = 7.2, stage_seconds = rock_seconds / stage_names.size(), morph_seconds = 0.8;
    // The epsilon assigns a tick on a stage boundary to the new stage despite rounding.
    const double stages_started = std::floor(seconds / stage_seconds + 1e-9);
    const auto stages = static_cast<std::uint64_t>(stages_started);
    const double morph =
        stages == 0 ? 1 : std::clamp((seconds - stages_started * stage_seconds) / morph_seconds, 0.0, 1.0);
    return {static_cast<std::uint8_t>(stages / stage_names.size() % large_rock_count),
            static_cast<std::uint8_t>(stages % stage_names.size()), static_cast<float>(morph)};
}

}  // namespace quadscope::scenes::rocks
