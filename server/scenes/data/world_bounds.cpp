#include "scenes/data/world_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "queries/region.hpp"

namespace quadscope::scenes::data {
namespace {

constexpr double max_double = std::numeric_limits<double>::max();
constexpr box<double> geographic_world{-180, -180, 180, 180};

box<double> make_finite_box(const point<double>& center, double half_width, double half_height) {
    return {std::max(center.x - half_width, -max_double), std::max(center.y - half_height, -max_double),
            std::min(center.x + half_width, max_double), std::min(center.y + half_height, max_double)};
}

/// `growth` is the minimum ratio of the square's side to the side of `extent`.
box<double> make_enclosing_square(const box<double>& extent, double growth, bool is_geographic) {
    const auto center = center_of(extent);
    const bool is_point = extent.x0 == extent.x1 && extent.y0 == extent.y1;
    // Large enough that screen pixels map to distinct doubles, and that the quantization scale is finite.
    const double min_half_side = std::max(std::max(std::abs(center.x), std::abs(center.y)) * 0x1p-40, 0x1p-960);
    const double target_half_side = std::max(is_point ? 0.5 : half_side_of(extent) * growth, min_half_side);
    if (is_geographic && target_half_side > 150) return geographic_world;
    if (target_half_side > max_double / 4) return {-max_double, -max_double, max_double, max_double};

    const double step = std::ldexp(1.0, std::ilogb(target_half_side) - 5);
    const double half = (std::ceil(target_half_side / step) + 1) * step;
    const auto snap_to_step = [&](double position) {
        return std::clamp(std::round(position / step) * step, half - max_double, max_double - half);
    };
    return make_finite_box({snap_to_step(center.x), snap_to_step(center.y)}, half, half);
}

/// Returns the bounds of up to 1,001 items at evenly spaced indices.
std::vector<box<double>> sample_item_bounds(const datasets::geometry_column& items) {
    const auto sample_count = std::min<std::uint64_t>(items.size(), 1001);
    std::vector<box<double>> sampled_bounds;
    sampled_bounds.reserve(sample_count);
    for (std::uint64_t sample = 0; sample < sample_count; ++sample) {
        sampled_bounds.push_back(globe::get_unwrapped_bounds(items[sample * items.size() / sample_count]));
    }
    return sampled_bounds;
}

}  // namespace

box<double> compute_world_bounds(const box<double>& extent, bool is_geographic) {
    return make_enclosing_square(extent, 1, is_geographic);
}

box<double> grow_world_bounds(const box<double>& world, const box<double>& extent, bool is_geographic) {
    return make_enclosing_square(hull(world, extent), 1.25, is_geographic);
}

bool is_world_size_adequate(const box<double>& world, const box<double>& extent, bool is_geographic) {
    return half_side_of(world) / 8 <= half_side_of(compute_world_bounds(extent, is_geographic)) &&
           contains(world, extent);
}

std::optional<box<double>> compute_trimmed_extent(const datasets::geometry_column& items) {
    auto sampled_bounds = sample_item_bounds(items);
    if (sampled_bounds.empty()) return std::nullopt;
    const auto select_by_rank = [&](double box<double>::* edge, std::size_t rank) {
        std::ranges::sort(sampled_bounds, {}, edge);
        return sampled_bounds[rank].*edge;
    };
    const auto low = sampled_bounds.size() / 100, high = sampled_bounds.size() - 1 - low;
    return box<double>{select_by_rank(&box<double>::x0, low), select_by_rank(&box<double>::y0, low),
                       select_by_rank(&box<double>::x1, high), select_by_rank(&box<double>::y1, high)};
}

box<double> compute_default_query(const datasets::geometry_column& items, const box<double>& world) {
    std::vector<point<double>> centers;
    for (const auto& bounds : sample_item_bounds(items)) centers.push_back(center_of(bounds));
    const auto sample_count = centers.size();
    if (sample_count == 0) return make_finite_box(center_of(world), half_side_of(world) / 4, half_side_of(world) / 5);
    const auto compute_quartiles = [&](double point<double>::* axis) {
        std::ranges::sort(centers, {}, axis);
        return std::array{centers[sample_count / 4].*axis, centers[sample_count / 2].*axis,
                          centers[sample_count * 3 / 4].*axis};
    };
    const auto xs = compute_quartiles(&point<double>::x), ys = compute_quartiles(&point<double>::y);
    const double half_interquartile_range = half_side_of<double>({xs[0], ys[0], xs[2], ys[2]});
    const double half = half_interquartile_range > 0 ? half_interquartile_range / 2 : half_side_of(world) / 4;
    // The median point may lie in an empty region, such as between two clusters, so the nearest item is used.
    const queries::distance_metric median_distance(queries::metric_type::euclidean, {xs[1], ys[1]});
    const auto center = std::ranges::min(centers, {}, [&](const auto& position) {
        return median_distance.measure_distance({position.x, position.y, position.x, position.y});
    });
    return make_finite_box(center, half, half * 0.75);
}

}  // namespace quadscope::scenes::data
