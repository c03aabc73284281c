#pragma once

#include <cstdint>
#include <vector>

namespace quadscope::scenes::terrain {

/// A `size` x `size` grid in row-major order.
struct height_grid {
    std::size_t size = 0;
    std::vector<float> values;
};

struct erosion_settings {
    std::uint32_t seed;
    float steepness;     ///< The slope of a stream that drains 1/10,000 of the terrain, where the uplift is 1.
    float blend_factor;  ///< The step toward the equilibrium height, from 0 to 1.
};

/// Applies one pass of stream-power erosion: moves `heights` toward the equilibrium of `uplift` and erosion, where
/// slope decreases with drainage area. Heights are fractions of the terrain's side. Sea level is 0, and the border must
/// be at or below it.
void erode(height_grid& heights, const height_grid& uplift, const erosion_settings& settings);

}  // namespace quadscope::scenes::terrain
