// The vector forms of distance_estimate.hpp. Highway includes this file once for each instruction set.
#if defined(QUADSCOPE_SIMD_DISTANCES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef QUADSCOPE_SIMD_DISTANCES_INL
#undef QUADSCOPE_SIMD_DISTANCES_INL
#else
#define QUADSCOPE_SIMD_DISTANCES_INL
#endif

#include <cstdint>
#include <type_traits>

#include <hwy/highway.h>

#include "simd/distance_estimate.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {

template <class T>
HWY_INLINE hn::Vec<tag<T>> estimate_distances(const T* xs, const T* ys, point<T> target) {
    const tag<T> d;
    const auto dx = hn::Sub(hn::Set(d, target.x), hn::LoadU(d, xs)),
               dy = hn::Sub(hn::Set(d, target.y), hn::LoadU(d, ys));
    return hn::MulAdd(dx, dx, hn::Mul(dy, dy));
}

template <class T>
HWY_INLINE hn::Vec<tag<T>> estimate_distances(const T* xs, const T* ys, const rounded_target<T>& target) {
    if constexpr (std::is_same_v<T, double>) {
        return estimate_distances(xs, ys, target.rounded);
    } else {
        const tag<T> d;
        const auto dx =
            hn::Add(hn::Sub(hn::Set(d, target.rounded.x), hn::LoadU(d, xs)), hn::Set(d, target.remainder.x));
        const auto dy =
            hn::Add(hn::Sub(hn::Set(d, target.rounded.y), hn::LoadU(d, ys)), hn::Set(d, target.remainder.y));
        return hn::MulAdd(dx, dx, hn::Mul(dy, dy));
    }
}

}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
