#include "scenes/noise/fbm.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scenes/noise/fbm.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quadscope::scenes::noise::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::uint32_t x_stride = 0x9e3779b1, y_stride = 0x85ebca77, z_stride = 0xc2b2ae3d,
                        hash_multiplier = 0x27d4eb2f;

/// Moves each octave's lattice, since gradient noise is zero on its lattice points and these would coincide.
constexpr float octave_shift = 0.381966F;

/// A gradient component is a hash interpreted as a signed integer. This scale brings nearly all values within ±0.5.
constexpr float gradient_scale = 0.75F * 0x1p-31F;

template <class D>
using keys = hn::Vec<hn::RebindToUnsigned<D>>;

template <class D>
HWY_INLINE keys<D> hash(D /*d*/, keys<D> key) {
    const auto folded = hn::Xor(key, hn::ShiftRight<15>(key));
    return hn::Mul(folded, hn::Set(hn::RebindToUnsigned<D>(), hash_multiplier));
}

/// Along one axis: the keys of the lattice lines on either side, the offsets from them, and the second one's weight.
template <class D>
HWY_INLINE void locate_in_lattice(D d, hn::Vec<D> position, std::uint32_t stride, std::uint32_t salt, keys<D>& key0,
                                  keys<D>& key1, hn::Vec<D>& offset0, hn::Vec<D>& offset1, hn::Vec<D>& weight) {
    const hn::RebindToUnsigned<D> du;
    const auto floor = hn::Floor(position);
    const auto line = hn::BitCast(du, hn::ConvertTo(hn::RebindToSigned<D>(), floor));
    const auto key = hn::Add(hn::Mul(line, hn::Set(du, stride)), hn::Set(du, salt));
    // Hashed here as well as at the corners, or streaks would run along the axes.
    key0 = hash(d, key);
    key1 = hash(d, hn::Add(key, hn::Set(du, stride)));
    const auto t = offset0 = hn::Sub(position, floor);
    offset1 = hn::Sub(t, hn::Set(d, 1));
    const auto quadratic = hn::Add(hn::Mul(t, hn::Sub(hn::Mul(t, hn::Set(d, 6)), hn::Set(d, 15))), hn::Set(d, 10));
    weight = hn::Mul(hn::Mul(hn::Mul(t, t), t), quadratic);
}

template <class D>
HWY_INLINE hn::Vec<D> apply_gradient(D d, keys<D> gradient, hn::Vec<D> offset) {
    return hn::Mul(hn::ConvertTo(d, hn::BitCast(hn::RebindToSigned<D>(), gradient)), offset);
}

template <class D>
HWY_INLINE hn::Vec<D> evaluate_corner(D d, keys<D> key, hn::Vec<D> x, hn::Vec<D> y) {
    const auto bits = hash(d, key);
    return hn::Add(apply_gradient(d, bits, x), apply_gradient(d, hn::ShiftLeft<8>(bits), y));
}

template <class D>
HWY_INLINE hn::Vec<D> evaluate_corner(D d, keys<D> key, hn::Vec<D> x, hn::Vec<D> y, hn::Vec<D> z) {
    return hn::Add(evaluate_corner(d, key, x, y), apply_gradient(d, hn::ShiftLeft<16>(hash(d, key)), z));
}

template <class V>
HWY_INLINE V mix(V from, V to, V weight) {
    return hn::Add(from, hn::Mul(hn::Sub(to, from), weight));
}

/// Interpolates the four corners of a lattice square. In 3D, `layer` and `z` select the face of the cube.
template <class D, class... Z>
HWY_INLINE hn::Vec<D> interpolate_square(D d, std::uint32_t salt, keys<D> layer, hn::Vec<D> x, hn::Vec<D> y, Z... z) {
    keys<D> left, right, near, far;
    hn::Vec<D> x0, x1, y0, y1, x_weight, y_weight;
    locate_in_lattice(d, x, x_stride, salt, left, right, x0, x1, x_weight);
    locate_in_lattice(d, y, y_stride, salt * 3, near, far, y0, y1, y_weight);
    near = hn::Xor(near, layer);
    far = hn::Xor(far, layer);
    return mix(mix(evaluate_corner(d, hn::Xor(left, near), x0, y0, z...),
                   evaluate_corner(d, hn::Xor(right, near), x1, y0, z...), x_weight),
               mix(evaluate_corner(d, hn::Xor(left, far), x0, y1, z...),
                   evaluate_corner(d, hn::Xor(right, far), x1, y1, z...), x_weight),
               y_weight);
}

template <class D>
HWY_INLINE hn::Vec<D> evaluate_gradient_noise(D d, std::uint32_t salt, hn::Vec<D> x, hn::Vec<D> y) {
    return interpolate_square(d, salt, hn::Zero(hn::RebindToUnsigned<D>()), x, y);
}

template <class D>
HWY_INLINE hn::Vec<D> evaluate_gradient_noise(D d, std::uint32_t salt, hn::Vec<D> x, hn::Vec<D> y, hn::Vec<D> z) {
    keys<D> below, above;
    hn::Vec<D> z0, z1, z_weight;
    locate_in_lattice(d, z, z_stride, salt * 5, below, above, z0, z1, z_weight);
    return mix(interpolate_square(d, salt, below, x, y, z0), interpolate_square(d, salt, above, x, y, z1), z_weight);
}

/// Hashed, because consecutive seeds would otherwise give translated copies of one field.
HWY_INLINE std::uint32_t advance_salt(std::uint32_t salt) {
    salt = (salt ^ salt >> 16) * y_stride + x_stride;
    return (salt ^ salt >> 13) * z_stride;
}

/// Processes full SIMD vectors starting at `index`, and returns the first unprocessed index.
template <class D, class... Axes>
HWY_INLINE std::size_t sample_lanes(D d, std::size_t index, fbm field, std::span<float> values, Axes... axes) {
    for (; index + hn::Lanes(d) <= values.size(); index += hn::Lanes(d)) {
        auto sum = hn::Zero(d);
        std::uint32_t salt = field.seed;
        float frequency = field.frequency, shift = 0, amplitude = 1, total = 0;
        for (unsigned octave = 0; octave < field.octaves; ++octave) {
            salt = advance_salt(salt);
            shift += octave_shift;
            const auto value = evaluate_gradient_noise(
                d, salt, hn::Add(hn::Mul(hn::LoadU(d, axes + index), hn::Set(d, frequency)), hn::Set(d, shift))...);
            sum = hn::Add(sum, hn::Mul(value, hn::Set(d, amplitude)));
            total += amplitude;
            amplitude *= field.gain;
            frequency *= 2;
        }
        const auto scaled = hn::Mul(sum, hn::Set(d, gradient_scale / total));
        hn::StoreU(hn::Min(hn::Max(scaled, hn::Set(d, -0.5F)), hn::Set(d, 0.5F)), d, &values[index]);
    }
    return index;
}

void sample_3d_kernel(const fbm& field, const float* xs, const float* ys, const float* zs, std::span<float> values) {
    const auto remainder_start = sample_lanes(hn::ScalableTag<float>(), 0, field, values, xs, ys, zs);
    sample_lanes(hn::CappedTag<float, 1>(), remainder_start, field, values, xs, ys, zs);
}

void sample_2d_kernel(const fbm& field, const float* xs, const float* ys, std::span<float> values) {
    const auto remainder_start = sample_lanes(hn::ScalableTag<float>(), 0, field, values, xs, ys);
    sample_lanes(hn::CappedTag<float, 1>(), remainder_start, field, values, xs, ys);
}

}  // namespace quadscope::scenes::noise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadscope::scenes::noise {

HWY_EXPORT(sample_3d_kernel);
HWY_EXPORT(sample_2d_kernel);

void sample(const fbm& field, std::span<const float> xs, std::span<const float> ys, std::span<const float> zs,
            std::span<float> values) {
    HWY_DYNAMIC_DISPATCH(sample_3d_kernel)(field, xs.data(), ys.data(), zs.data(), values);
}

void sample(const fbm& field, std::span<const float> xs, std::span<const float> ys, std::span<float> values) {
    HWY_DYNAMIC_DISPATCH(sample_2d_kernel)(field, xs.data(), ys.data(), values);
}

}  // namespace quadscope::scenes::noise
#endif
