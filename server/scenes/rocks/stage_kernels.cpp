#include "scenes/rocks/stage_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scenes/rocks/stage_kernels.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quadscope::scenes::rocks::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, column_alignment> d;
using floats = hn::Vec<decltype(d)>;

constexpr float shape_noise_amplitude = 0.6F;
constexpr float blend_width = 0.05F, min_cut_displacement = 0.01F;
constexpr float coarse_grain = 0.3F, fine_grain = 0.09F, grain_on_cuts = 0.4F;
constexpr vector3 moss_colour{0.22F, 0.43F, 0.03F}, moss_variation{0.7F, 0.5F, 0.0F};

HWY_INLINE floats load(const column& from, std::size_t index) {
    return hn::LoadU(d, from.data() + index);
}

HWY_INLINE void store(floats value, column& to, std::size_t index) {
    hn::StoreU(value, d, to.data() + index);
}

/// Not MulAdd, which rounds once on some targets and twice on others.
HWY_INLINE floats scale_lanes(floats value, float factor, float offset) {
    return hn::Add(hn::Mul(value, hn::Set(d, factor)), hn::Set(d, offset));
}

HWY_INLINE floats scale_lanes(floats value, float factor) {
    return hn::Mul(value, hn::Set(d, factor));
}

HWY_INLINE floats clamp_lanes(floats value, float minimum, float maximum) {
    return hn::Min(hn::Max(value, hn::Set(d, minimum)), hn::Set(d, maximum));
}

HWY_INLINE floats smoothstep(float from, float to, floats value) {
    const auto t = clamp_lanes(scale_lanes(hn::Sub(value, hn::Set(d, from)), 1 / (to - from)), 0, 1);
    return hn::Mul(hn::Mul(t, t), scale_lanes(t, -2, 3));
}

HWY_INLINE floats dot(const vectors& points, std::size_t index, const vector3& axis_vector) {
    return hn::Add(hn::Add(scale_lanes(load(points[0], index), axis_vector[0]),
                           scale_lanes(load(points[1], index), axis_vector[1])),
                   scale_lanes(load(points[2], index), axis_vector[2]));
}

HWY_INLINE floats length(const vectors& points, std::size_t index) {
    const auto x = load(points[0], index), y = load(points[1], index), z = load(points[2], index);
    return hn::Sqrt(hn::Add(hn::Add(hn::Mul(x, x), hn::Mul(y, y)), hn::Mul(z, z)));
}

void rotate_kernel(const vectors& directions, std::array<vector3, 3> rows, vectors& out) {
    for (std::size_t index = 0; index < out[0].size(); index += hn::Lanes(d)) {
        for (std::size_t axis = 0; axis < 3; ++axis) store(dot(directions, index, rows[axis]), out[axis], index);
    }
}

void squash_kernel(const vectors& directions, vector3 scale, const column& shape_noise, vectors& out) {
    for (std::size_t index = 0; index < shape_noise.size(); index += hn::Lanes(d)) {
        const auto radial_scale = scale_lanes(load(shape_noise, index), shape_noise_amplitude, 1);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            store(hn::Mul(scale_lanes(load(directions[axis], index), scale[axis]), radial_scale), out[axis], index);
        }
    }
}

float extent_kernel(const vectors& shape, vector3 normal) {
    auto maximum = dot(shape, 0, normal);
    for (std::size_t index = 0; index < shape[0].size(); index += hn::Lanes(d))
        maximum = hn::Max(maximum, dot(shape, index, normal));
    return hn::GetLane(hn::MaxOfLanes(d, maximum));
}

void cut_kernel(vectors& shape, column& cut_mask, cutting_plane plane) {
    for (std::size_t index = 0; index < cut_mask.size(); index += hn::Lanes(d)) {
        const auto signed_distance = hn::Sub(dot(shape, index, plane.normal), hn::Set(d, plane.distance));
        const auto blend_offset = clamp_lanes(hn::Add(signed_distance, hn::Set(d, blend_width)), 0, 2 * blend_width);
        const auto displacement =
            hn::Max(signed_distance, scale_lanes(hn::Mul(blend_offset, blend_offset), 1 / (4 * blend_width)));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            store(hn::Sub(load(shape[axis], index), scale_lanes(displacement, plane.normal[axis])), shape[axis], index);
        }
        store(hn::IfThenElse(hn::Gt(displacement, hn::Set(d, min_cut_displacement)), hn::Set(d, 1),
                             load(cut_mask, index)),
              cut_mask, index);
    }
}

float radius_kernel(const vectors& shape) {
    auto maximum = hn::Zero(d);
    for (std::size_t index = 0; index < shape[0].size(); index += hn::Lanes(d))
        maximum = hn::Max(maximum, length(shape, index));
    return hn::GetLane(hn::MaxOfLanes(d, maximum));
}

void roughen_kernel(vectors& shape, column& coarse, const column& fine, const vectors& directions,
                    const column& cut_mask, float noise, float radius) {
    for (std::size_t index = 0; index < coarse.size(); index += hn::Lanes(d)) {
        const auto grain =
            hn::Add(scale_lanes(load(coarse, index), coarse_grain), scale_lanes(load(fine, index), fine_grain));
        const auto unclamped =
            hn::Mul(scale_lanes(grain, noise), scale_lanes(load(cut_mask, index), grain_on_cuts - 1, 1));
        const auto displacement = hn::Min(unclamped, scale_lanes(length(shape, index), -1, radius));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            store(hn::Add(load(shape[axis], index), hn::Mul(load(directions[axis], index), displacement)), shape[axis],
                  index);
        }
        store(displacement, coarse, index);
    }
}

void normalize_kernel(vectors& normals) {
    for (std::size_t index = 0; index < normals[0].size(); index += hn::Lanes(d)) {
        const auto size = length(normals, index);
        const auto has_length = hn::Gt(size, hn::Set(d, 1e-15F));
        const auto inverse = hn::Div(hn::Set(d, 1), size);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto unit = hn::Mul(load(normals[axis], index), inverse);
            store(hn::IfThenElse(has_length, unit, hn::Set(d, axis == 1 ? 1.0F : 0.0F)), normals[axis], index);
        }
    }
}

void colour_kernel(const vectors& shape, const column& normal_ys, const surface_noise& noise, rock_palette palette,
                   column& moss, vectors& out) {
    for (std::size_t index = 0; index < moss.size(); index += hn::Lanes(d)) {
        const auto blotch = load(noise.blotches, index), speckle = load(noise.speckle, index);
        const auto blotches = hn::Add(scale_lanes(blotch, 0.8F, 1), scale_lanes(speckle, 0.45F));
        const auto hollows = scale_lanes(smoothstep(-0.05F, 0.015F, load(noise.depth, index)), 0.32F, 0.68F);
        const auto layer = hn::Add(dot(shape, index, palette.strata), scale_lanes(blotch, 2));
        const auto bands = scale_lanes(smoothstep(0, 0.3F, hn::Abs(hn::Sub(layer, hn::Round(layer)))), 0.13F, 0.87F);
        const auto shade = hn::Mul(hn::Mul(blotches, hollows), bands);

        const auto upward = hn::Add(load(normal_ys, index), scale_lanes(load(noise.patches, index), 0.9F));
        const auto cover = hn::Mul(load(moss, index), smoothstep(0.55F, 0.85F, upward));
        store(cover, moss, index);
        for (std::size_t channel = 0; channel < 3; ++channel) {
            const auto stone = scale_lanes(shade, palette.stone[channel]);
            const auto green = scale_lanes(speckle, moss_variation[channel], moss_colour[channel]);
            store(clamp_lanes(hn::Add(stone, hn::Mul(hn::Sub(green, stone), cover)), 0, 1), out[channel], index);
        }
    }
}

}  // namespace quadscope::scenes::rocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadscope::scenes::rocks {

HWY_EXPORT(rotate_kernel);
HWY_EXPORT(squash_kernel);
HWY_EXPORT(extent_kernel);
HWY_EXPORT(cut_kernel);
HWY_EXPORT(radius_kernel);
HWY_EXPORT(roughen_kernel);
HWY_EXPORT(normalize_kernel);
HWY_EXPORT(colour_kernel);

vectors rotate_vectors(const vectors& directions, const std::array<vector3, 3>& rows) {
    auto out = make_vectors(directions[0].size());
    HWY_DYNAMIC_DISPATCH(rotate_kernel)(directions, rows, out);
    return out;
}

vectors squash_shape(const vectors& directions, const vector3& scale, const column& shape_noise) {
    auto out = make_vectors(shape_noise.size());
    HWY_DYNAMIC_DISPATCH(squash_kernel)(directions, scale, shape_noise, out);
    return out;
}

float compute_extent(const vectors& shape, const vector3& normal) {
    return HWY_DYNAMIC_DISPATCH(extent_kernel)(shape, normal);
}

void cut_shape(vectors& shape, column& cut_mask, const cutting_plane& plane) {
    HWY_DYNAMIC_DISPATCH(cut_kernel)(shape, cut_mask, plane);
}

float compute_max_radius(const vectors& shape) {
    return HWY_DYNAMIC_DISPATCH(radius_kernel)(shape);
}

void roughen_shape(vectors& shape, column& coarse, const column& fine, const vectors& directions,
                   const column& cut_mask, float noise, float radius) {
    HWY_DYNAMIC_DISPATCH(roughen_kernel)(shape, coarse, fine, directions, cut_mask, noise, radius);
}

void normalize_vectors(vectors& normals) {
    HWY_DYNAMIC_DISPATCH(normalize_kernel)(normals);
}

vectors compute_colours(const vectors& shape, const column& normal_ys, const surface_noise& noise,
                        const rock_palette& palette, column& moss) {
    auto out = make_vectors(moss.size());
    HWY_DYNAMIC_DISPATCH(colour_kernel)(shape, normal_ys, noise, palette, moss, out);
    return out;
}

}  // namespace quadscope::scenes::rocks
#endif
