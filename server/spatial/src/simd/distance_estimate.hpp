// The kernels compute squared distances in the coordinate type T, and may fuse operations. Those values are only
// estimates: a decision that lies within their error margin is repeated with the exact arithmetic of geometry.hpp.
#pragma once

#include <algorithm>
#include <limits>

#include <quadscope/geometry.hpp>

namespace quadscope::detail {

// estimate * relative_margin + absolute_margin exceeds the combined rounding error of two estimates.
template <class T>
inline constexpr T relative_margin = 1 + 16 * std::numeric_limits<T>::epsilon();
template <class T>
inline constexpr T absolute_margin = std::numeric_limits<T>::min();

template <class T>
T add_margin(T estimate) {
    return estimate * relative_margin<T> + absolute_margin<T>;
}

/// A point as the sum of two points of type T.
template <class T>
struct rounded_target {
    /// `exact` must satisfy is_representable.
    explicit rounded_target(point<double> exact)
        : rounded{static_cast<T>(exact.x), static_cast<T>(exact.y)},
          remainder{static_cast<T>(exact.x - rounded.x), static_cast<T>(exact.y - rounded.y)} {}

    static bool is_representable(point<double> exact) {
        return std::max({exact.x, -exact.x, exact.y, -exact.y}) <= std::numeric_limits<T>::max();
    }

    point<T> rounded, remainder;
};

/// A point whose estimate is at most `inner` lies within the radius, and one whose estimate exceeds `outer` does not.
template <class T>
struct radius_thresholds {
    explicit radius_thresholds(double radius)
        : inner(std::min(static_cast<T>(radius * radius), std::numeric_limits<T>::max() / 2) *
                (2 - relative_margin<T>)-absolute_margin<T>),
          outer(add_margin(static_cast<T>(radius * radius))) {}

    T inner, outer;
};

}  // namespace quadscope::detail
