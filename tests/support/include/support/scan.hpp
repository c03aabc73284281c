#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <quadscope/point_index.hpp>

#include <support/point_sets.hpp>

// The oracle for query results: a linear scan.
namespace quadscope::support {

/// The ids in a box or a circle, in ascending order.
template <class T, class Area>
std::vector<std::uint32_t> scan(const point_set<T>& points, const Area& area) {
    std::vector<std::uint32_t> ids;
    for (std::uint32_t id = 0; id < points.size(); ++id) {
        if (contains(area, points[id])) ids.push_back(id);
    }
    return ids;
}

/// Nearest first, ties by smaller id.
template <class T, class Filter = bool (*)(std::uint32_t)>
std::vector<neighbor> scan_nearest(
    const point_set<T>& points, point<double> target, std::size_t k,
    double max_distance = std::numeric_limits<double>::infinity(), Filter filter = [](std::uint32_t) { return true; }) {
    std::vector<neighbor> found;
    for (std::uint32_t id = 0; id < points.size(); ++id) {
        if (contains(circle<double>{target, max_distance}, points[id]) && filter(id)) {
            found.push_back({id, squared_distance(target, points[id])});
        }
    }
    const auto get_key = [&](const neighbor& n) {
        return std::pair(wide_squared_distance(target, points[n.id]), n.id);
    };
    const auto result_end = found.begin() + static_cast<std::ptrdiff_t>(std::min(k, found.size()));
    std::partial_sort(found.begin(), result_end, found.end(),
                      [&](const neighbor& a, const neighbor& b) { return get_key(a) < get_key(b); });
    return {found.begin(), result_end};
}

inline std::vector<std::uint32_t> sort_ids(std::vector<std::uint32_t> ids) {
    std::sort(ids.begin(), ids.end());
    return ids;
}

}  // namespace quadscope::support
