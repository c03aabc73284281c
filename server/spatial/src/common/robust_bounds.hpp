// Outlier-resistant bounds, for an index without a `world` option. `get_position(i)` returns NaN if item i is absent.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <quadscope/geometry.hpp>

namespace quadscope::detail {

/// Returns a square around a sample's median, 100 times as wide as the square that contains 7/8 of the sample. Returns
/// the whole plane if that width is 0 or the sample is too small.
template <class T, class GetPosition>
box<T> estimate_outlier_fence(std::size_t count, const GetPosition& get_position) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    constexpr std::size_t max_sample_count = 64, min_sample_count = 16;
    std::array<T, max_sample_count> xs, ys, distances{};
    std::size_t sample_count = 0;
    for (std::size_t sample = 0; sample < max_sample_count; ++sample) {
        const auto [x, y] = get_position(sample * count / max_sample_count);
        xs[sample_count] = x;
        ys[sample_count] = y;
        sample_count += std::isnan(x) ? 0 : 1;
    }
    if (sample_count < min_sample_count) return {-infinity, -infinity, infinity, infinity};

    const auto select_nth = [&](auto values, std::size_t rank) {
        std::nth_element(values.begin(), values.begin() + rank, values.begin() + sample_count);
        return values[rank];
    };
    const T x = select_nth(xs, sample_count / 2), y = select_nth(ys, sample_count / 2);
    for (std::size_t i = 0; i < sample_count; ++i) distances[i] = std::max(std::abs(xs[i] - x), std::abs(ys[i] - y));
    const T half_side = 100 * select_nth(distances, sample_count * 7 / 8);
    return half_side > 0 ? box<T>{x - half_side, y - half_side, x + half_side, y + half_side}
                         : box<T>{-infinity, -infinity, infinity, infinity};
}

/// Returns the bounding box of n >= 1 items, excluding those outside `fence` if they are at most 4 sqrt(n). Outliers
/// would force all other items into one grid cell, or below a long chain of nodes. Excluded items may share one leaf,
/// so the limit keeps a test of all their pairs linear in n.
template <class T, class GetPosition>
box<T> compute_robust_bounds(std::size_t count, const GetPosition& get_position, const box<T>& fence) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    box<T> inlier_bounds{infinity, infinity, -infinity, -infinity}, outlier_bounds = inlier_bounds;
    std::size_t item_count = 0, outlier_count = 0;
    for (std::size_t index = 0; index < count; ++index) {
        const auto [x, y] = get_position(index);
        if (std::isnan(x)) continue;
        ++item_count;
        if (contains(fence, point<T>{x, y})) {
            inlier_bounds = hull(inlier_bounds, {x, y, x, y});
        } else {
            outlier_bounds = hull(outlier_bounds, {x, y, x, y});
            ++outlier_count;
        }
    }
    return outlier_count < item_count / 2 && outlier_count * outlier_count <= 16 * item_count
               ? inlier_bounds
               : hull(inlier_bounds, outlier_bounds);
}

}  // namespace quadscope::detail
