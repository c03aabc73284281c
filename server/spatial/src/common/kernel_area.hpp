#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include <quadscope/geometry.hpp>

// Converts a query area from double to the coordinate type of an index, without changing the query's result.
namespace quadscope::detail {

/// Returns the smallest T that is greater than or equal to `value`.
template <class T>
T round_up(double value) {
    using limits = std::numeric_limits<T>;
    if (static_cast<T>(value) == value) return static_cast<T>(value);
    const auto rounded = static_cast<T>(std::clamp<double>(value, limits::lowest(), limits::max()));
    return rounded < value ? std::nextafter(rounded, limits::infinity()) : rounded;
}

/// Converts `area` to the kernels' type. The result contains the same points of type T, and may be an empty box.
template <class T>
box<T> to_kernel_area(const box<double>& area) {
    if constexpr (std::is_same_v<T, double>) {
        return area;
    } else {
        return {round_up<T>(area.x0), round_up<T>(area.y0), -round_up<T>(-area.x1), -round_up<T>(-area.y1)};
    }
}

template <class T>
circle<double> to_kernel_area(const circle<double>& area) {
    return area;
}

}  // namespace quadscope::detail
