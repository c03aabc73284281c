#pragma once

#include <cstdint>
#include <quadscope/height_tree.hpp>
#include <vector>

namespace quadscope::scenes::terrain {

struct pose {
    vector3 position, target;

    bool operator==(const pose&) const = default;
};

/// A closed, smooth, low-altitude path between the coast and the centre. It is always above the terrain and sea level.
class camera_path {
public:
    static constexpr double period_seconds = 100;

    camera_path(const height_tree& tree, double sea_level, std::uint32_t seed);

    pose get_pose(double seconds) const;

private:
    /// Returns the path position at `phase`, a fraction of the period, with y = 0.
    vector3 compute_route_point(double phase) const;

    double side_, start_angle_, radius_phase_;
    std::vector<double> altitudes_;  ///< Sampled uniformly over one period.
};

}  // namespace quadscope::scenes::terrain
