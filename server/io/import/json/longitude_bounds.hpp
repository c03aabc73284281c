// The range of longitudes that a geometry covers.
#pragma once

#include <quadscope/geometry.hpp>
#include <span>
#include <vector>

namespace quadscope::io {

/// Crosses ±180 if west > east.
struct longitude_range {
    double west, east;
};

/// Whether an edge of `path` spans more than 180 and less than 360 degrees of longitude.
bool has_long_edge(std::span<const point<double>> path);

/// Computes the narrowest longitude range that contains all added paths. A path has at least one point, with longitudes
/// within ±360.
class longitude_bounds_builder {
public:
    void clear() { ranges_.clear(); }
    /// Each edge covers the longitudes between the numbers at its ends.
    void add_straight_path(std::span<const point<double>> path);
    /// Each edge takes the direction that spans at most 180 degrees.
    void add_shortest_path(std::span<const point<double>> path);
    /// At least one path must have been added.
    longitude_range find_narrowest_range();

private:
    void add_range(double west, double east, bool crosses_antimeridian);

    std::vector<longitude_range> ranges_;  ///< None crosses ±180.
};

}  // namespace quadscope::io
