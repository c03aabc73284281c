#include "io/import/json/longitude_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "datasets/coordinates.hpp"

namespace quadscope::io {

bool has_long_edge(std::span<const point<double>> path) {
    return std::ranges::adjacent_find(path, [](const point<double>& from, const point<double>& to) {
               return std::abs(to.x - from.x) > 180 && std::abs(to.x - from.x) < 360;
           }) != path.end();
}

void longitude_bounds_builder::add_range(double west, double east, bool crosses_antimeridian) {
    ranges_.push_back({west, crosses_antimeridian ? 180 : east});
    if (crosses_antimeridian) ranges_.push_back({-180, east});
}

void longitude_bounds_builder::add_straight_path(std::span<const point<double>> path) {
    const auto [west, east] = std::ranges::minmax(path, {}, &point<double>::x);
    const box<double> bounds = datasets::normalize_longitude({west.x, 0, east.x, 0});
    add_range(bounds.x0, bounds.x1, globe::crosses_antimeridian(bounds));
}

void longitude_bounds_builder::add_shortest_path(std::span<const point<double>> path) {
    // Counts multiples of 360 separately from the longitude, so that the bounds are exactly the file's values.
    using unwrapped_longitude = std::pair<std::int64_t, double>;
    unwrapped_longitude current{0, datasets::normalize_longitude(path[0].x)}, west = current, east = current;
    bool has_360_degree_edge = false;
    for (std::size_t index = 1; index < path.size(); ++index) {
        const double longitude = datasets::normalize_longitude(path[index].x), step = longitude - current.second;
        current = {current.first + (step < -180 ? 1 : 0) - (step > 180 ? 1 : 0), longitude};
        west = std::min(west, current);
        east = std::max(east, current);
        has_360_degree_edge |= std::abs(path[index].x - path[index - 1].x) == 360;
    }
    const double width = 360 * static_cast<double>(east.first - west.first) + (east.second - west.second);
    // A polygon that spans all longitudes may have vertices only at -180 and 180, or at 0 and 360.
    if (width >= 360 || (width == 0 && has_360_degree_edge)) {
        ranges_.push_back({-180, 180});
    } else {
        add_range(west.second, east.second, west.first != east.first);
    }
}

longitude_range longitude_bounds_builder::find_narrowest_range() {
    std::ranges::sort(ranges_, {}, &longitude_range::west);
    longitude_range non_crossing = ranges_[0], crossing{};
    double widest_gap = 0;
    for (const auto& [west, east] : ranges_) {
        if (west - non_crossing.east > widest_gap) {
            widest_gap = west - non_crossing.east;
            crossing = {west, non_crossing.east};
        }
        non_crossing.east = std::max(non_crossing.east, east);
    }
    return widest_gap > 360 - (non_crossing.east - non_crossing.west) ? crossing : non_crossing;
}

}  // namespace quadscope::io
