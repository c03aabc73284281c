#include "scenes/terrain/camera_path.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "scenes/seeded_random.hpp"

namespace quadscope::scenes::terrain {
namespace {

constexpr std::size_t sample_count = 256;
constexpr double two_pi = 2 * std::numbers::pi;

// Fractions of the terrain's side. `corridor_radius` exceeds the distance between two path samples.
constexpr double corridor_radius = 0.02, clearance = 0.04;

/// Returns the maximum height of the nodes within `corridor_radius` of `point`.
double find_max_height_near(const height_tree& tree, const vector3& point) {
    const int side = tree.root().width, width = std::max(1, side / 128);
    const auto to_node_origin = [&](double coordinate) {
        return std::clamp(static_cast<int>(coordinate), 0, side - 1) / width * width;
    };
    const double radius = corridor_radius * side;
    std::uint16_t max_sample = 0;
    for (int row = to_node_origin(point.z - radius); row <= to_node_origin(point.z + radius); row += width) {
        for (int col = to_node_origin(point.x - radius); col <= to_node_origin(point.x + radius); col += width) {
            const height_node node{static_cast<std::uint16_t>(col), static_cast<std::uint16_t>(row),
                                   static_cast<std::uint16_t>(width)};
            max_sample = std::max(max_sample, tree.range(node).greatest);
        }
    }
    return max_sample * tree.height_scale();
}

/// Replaces each element of the cyclic array `values` by `fold` over the elements within `radius` of it.
template <class Fold>
std::vector<double> fold_window(const std::vector<double>& values, std::size_t radius, const Fold& fold) {
    std::vector<double> result(sample_count);
    for (std::size_t index = 0; index < sample_count; ++index) {
        for (auto other = index + sample_count - radius; other <= index + sample_count + radius; ++other) {
            result[index] = fold(result[index], values[other % sample_count]);
        }
    }
    return result;
}

/// Returns a smooth upper bound of the cyclic array `values`: a maximum filter, then two box filters whose combined
/// radius is smaller.
std::vector<double> compute_upper_envelope(std::vector<double> values) {
    constexpr std::size_t radius = 5;
    values = fold_window(values, 2 * radius + 2, [](double maximum, double value) { return std::max(maximum, value); });
    for (int pass = 0; pass < 2; ++pass) {
        values = fold_window(values, radius, [](double mean, double value) { return mean + value / (2 * radius + 1); });
    }
    return values;
}

/// A quadratic B-spline, which stays between the three nearest values.
double evaluate_spline(const std::vector<double>& values, double phase) {
    const double coordinate = (phase - std::floor(phase)) * sample_count,
                 fraction = coordinate - std::floor(coordinate);
    const auto get_neighbor = [&](std::size_t step) {
        return values[(static_cast<std::size_t>(coordinate) + sample_count - 1 + step) % sample_count];
    };
    const double before = (1 - fraction) * (1 - fraction) / 2, after = fraction * fraction / 2;
    return before * get_neighbor(0) + (1 - before - after) * get_neighbor(1) + after * get_neighbor(2);
}

}  // namespace

camera_path::camera_path(const height_tree& tree, double sea_level, std::uint32_t seed) : side_(tree.root().width) {
    seeded_random random(seed, 0, 0);
    start_angle_ = random.uniform(0, two_pi);
    radius_phase_ = random.uniform(0, two_pi);
    std::vector<double> min_altitudes(sample_count);
    for (std::size_t sample = 0; sample < sample_count; ++sample) {
        min_altitudes[sample] = std::max(
            sea_level, find_max_height_near(tree, compute_route_point(static_cast<double>(sample) / sample_count)));
    }
    altitudes_ = compute_upper_envelope(min_altitudes);
    for (double& altitude : altitudes_) altitude += clearance * side_;
}

vector3 camera_path::compute_route_point(double phase) const {
    const double angle = two_pi * phase,
                 radius = 0.345 + 0.115 * std::cos(2 * angle) + 0.03 * std::sin(3 * angle + radius_phase_);
    return {side_ * (0.5 + radius * std::cos(start_angle_ + angle)), 0,
            side_ * (0.5 + radius * std::sin(start_angle_ + angle))};
}

pose camera_path::get_pose(double seconds) const {
    const double phase = std::fmod(seconds / period_seconds, 1.0);
    vector3 position = compute_route_point(phase);
    position.y = evaluate_spline(altitudes_, phase);
    // The target is ahead and toward the centre, where the mountains are. The downward pitch increases with altitude.
    const vector3 ahead = compute_route_point(phase + 0.13);
    const double inward = 0.5 + 0.2 * std::cos(2 * two_pi * phase);
    return {position,
            {std::lerp(ahead.x, side_ / 2, inward), 0.5 * position.y - 0.02 * side_,
             std::lerp(ahead.z, side_ / 2, inward)}};
}

}  // namespace quadscope::scenes::terrain
