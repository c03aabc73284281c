// SIMD kernels for positions as a function of time. Results are bit-identical on all targets.
#pragma once

#include <span>

namespace quadscope::scenes::planar {

/// The widest float range within [0.001, 0.999].
inline constexpr float min_coordinate = 0.001F, max_coordinate = 0.99899995F;
static_assert(min_coordinate >= 0.001 && max_coordinate <= 0.999);

struct swarm_pose {
    float center_x, center_y, cos, sin;
};

/// Rotates the offsets and translates them by the centre of `pose`. All spans have the same size.
void compute_swarm_positions(const swarm_pose& pose, std::span<const float> offset_xs, std::span<const float> offset_ys,
                             std::span<float> xs, std::span<float> ys);

/// Linear motion on one axis, reflected at `min_coordinate` and `max_coordinate`. `phases` are in periods, `rates` in
/// periods per second.
void compute_linear_positions(double seconds, std::span<const float> phases, std::span<const float> rates,
                              std::span<float> positions);

}  // namespace quadscope::scenes::planar
