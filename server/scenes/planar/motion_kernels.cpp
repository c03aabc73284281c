#include "scenes/planar/motion_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scenes/planar/motion_kernels.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quadscope::scenes::planar::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE void store_clamped(D d, hn::Vec<D> position, float* out) {
    hn::StoreU(hn::Min(hn::Max(position, hn::Set(d, min_coordinate)), hn::Set(d, max_coordinate)), d, out);
}

/// Processes full SIMD vectors starting at `index`, and returns the first unprocessed index.
template <class D>
HWY_INLINE std::size_t transform_swarm_lanes(D d, std::size_t index, swarm_pose pose, std::span<const float> offset_xs,
                                             std::span<const float> offset_ys, std::span<float> xs,
                                             std::span<float> ys) {
    const auto cos = hn::Set(d, pose.cos), sin = hn::Set(d, pose.sin);
    for (; index + hn::Lanes(d) <= xs.size(); index += hn::Lanes(d)) {
        const auto x = hn::LoadU(d, &offset_xs[index]), y = hn::LoadU(d, &offset_ys[index]);
        const auto rotated_x = hn::Sub(hn::Mul(x, cos), hn::Mul(y, sin));
        const auto rotated_y = hn::Add(hn::Mul(x, sin), hn::Mul(y, cos));
        store_clamped(d, hn::Add(rotated_x, hn::Set(d, pose.center_x)), &xs[index]);
        store_clamped(d, hn::Add(rotated_y, hn::Set(d, pose.center_y)), &ys[index]);
    }
    return index;
}

/// Computes in double: after a few hours, a float phase would advance in visible steps.
template <class D>
HWY_INLINE std::size_t move_linear_lanes(D d, std::size_t index, double seconds, std::span<const float> phases,
                                         std::span<const float> rates, std::span<float> positions) {
    const hn::Rebind<float, D> float_tag;
    for (; index + hn::Lanes(d) <= positions.size(); index += hn::Lanes(d)) {
        const auto travelled = hn::Mul(hn::PromoteTo(d, hn::LoadU(float_tag, &rates[index])), hn::Set(d, seconds));
        const auto phase = hn::Add(hn::PromoteTo(d, hn::LoadU(float_tag, &phases[index])), travelled);
        const auto triangle_wave = hn::Abs(hn::Sub(phase, hn::Round(phase)));
        const auto position = hn::Add(hn::Mul(triangle_wave, hn::Set(d, 2.0 * (max_coordinate - min_coordinate))),
                                      hn::Set(d, double{min_coordinate}));
        store_clamped(float_tag, hn::DemoteTo(float_tag, position), &positions[index]);
    }
    return index;
}

void swarm_kernel(const swarm_pose& pose, std::span<const float> offset_xs, std::span<const float> offset_ys,
                  std::span<float> xs, std::span<float> ys) {
    const auto remainder_start = transform_swarm_lanes(hn::ScalableTag<float>(), 0, pose, offset_xs, offset_ys, xs, ys);
    transform_swarm_lanes(hn::CappedTag<float, 1>(), remainder_start, pose, offset_xs, offset_ys, xs, ys);
}

void linear_motion_kernel(double seconds, std::span<const float> phases, std::span<const float> rates,
                          std::span<float> positions) {
    const auto remainder_start = move_linear_lanes(hn::ScalableTag<double>(), 0, seconds, phases, rates, positions);
    move_linear_lanes(hn::CappedTag<double, 1>(), remainder_start, seconds, phases, rates, positions);
}

}  // namespace quadscope::scenes::planar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadscope::scenes::planar {

HWY_EXPORT(swarm_kernel);
HWY_EXPORT(linear_motion_kernel);

void compute_swarm_positions(const swarm_pose& pose, std::span<const float> offset_xs, std::span<const float> offset_ys,
                             std::span<float> xs, std::span<float> ys) {
    HWY_DYNAMIC_DISPATCH(swarm_kernel)(pose, offset_xs, offset_ys, xs, ys);
}

void compute_linear_positions(double seconds, std::span<const float> phases, std::span<const float> rates,
                              std::span<float> positions) {
    HWY_DYNAMIC_DISPATCH(linear_motion_kernel)(seconds, phases, rates, positions);
}

}  // namespace quadscope::scenes::planar
#endif
