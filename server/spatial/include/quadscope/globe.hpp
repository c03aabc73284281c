#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include <quadscope/geometry.hpp>

// Great-circle geometry on a sphere. x is the longitude and y the latitude, in degrees; distances are in metres.
namespace quadscope::globe {

inline constexpr double earth_radius = 6'371'008.8;  ///< The mean radius of the WGS 84 ellipsoid.
inline constexpr double radians_per_degree = std::numbers::pi / 180;
inline constexpr box<double> world{-180, -90, 180, 90};

struct neighbor {
    std::uint32_t id;
    double distance;
    friend bool operator==(const neighbor&, const neighbor&) = default;
};

/// A range of one or two disjoint boxes, neither of which crosses the antimeridian.
struct box_list {
    std::array<box<double>, 2> boxes;
    std::size_t count;

    [[nodiscard]] const box<double>* begin() const { return boxes.data(); }
    [[nodiscard]] const box<double>* end() const { return boxes.data() + count; }
};

/// Whether `b` extends east from x0 across longitude ±180 to x1.
constexpr bool crosses_antimeridian(const box<double>& b) {
    return b.x0 > b.x1;
}

/// Wraps the longitude and clamps the latitude to `world`. The functions below require points within `world`.
inline point<double> normalize_point(const point<double>& p) {
    return {std::remainder(p.x, 360), std::clamp(p.y, world.y0, world.y1)};
}

constexpr box<double> clamp_to_world(const box<double>& b) {
    return {std::clamp(b.x0, world.x0, world.x1), std::clamp(b.y0, world.y0, world.y1),
            std::clamp(b.x1, world.x0, world.x1), std::clamp(b.y1, world.y0, world.y1)};
}

namespace detail {

inline double compute_squared_sine(double degrees) {
    const double sine = std::sin(degrees * radians_per_degree);
    return sine * sine;
}

/// Exactly 0 at the poles, where all longitudes coincide.
inline double compute_latitude_cosine(double degrees) {
    return std::sin((90 - std::abs(degrees)) * radians_per_degree);
}

/// From 0 to 180.
inline double compute_longitude_difference(double first, double second) {
    const double difference = std::abs(first - second);
    return difference > 180 ? 360 - difference : difference;
}

/// Widens or narrows a distance by more than its rounding error. The relative error peaks near the antipode, at 2e-8.
inline constexpr double relative_margin = 1e-7, absolute_margin = 1e-6;

}  // namespace detail

/// Returns the haversine distance to the nearest point of `to`, which may cross the antimeridian.
inline double compute_distance(const point<double>& from, const box<double>& to) {
    using namespace detail;
    const bool is_within_longitudes =
        crosses_antimeridian(to) ? from.x >= to.x0 || from.x <= to.x1 : from.x >= to.x0 && from.x <= to.x1;
    const double longitude_difference = is_within_longitudes ? 0
                                                             : std::min(compute_longitude_difference(from.x, to.x0),
                                                                        compute_longitude_difference(from.x, to.x1));
    const double longitude_term = compute_latitude_cosine(from.y) * compute_squared_sine(longitude_difference / 2);
    const auto compute_haversine = [&](double latitude) {
        return compute_squared_sine((latitude - from.y) / 2) + longitude_term * compute_latitude_cosine(latitude);
    };
    double min_haversine = compute_haversine(to.y0);
    if (to.y1 != to.y0) {
        // The nearest point is on the nearer meridian: at an end, or where a great circle meets it at a right angle.
        const double closest_latitude =
            is_within_longitudes
                ? from.y
                : std::atan2(std::sin(from.y * radians_per_degree),
                             compute_latitude_cosine(from.y) * compute_latitude_cosine(longitude_difference)) /
                      radians_per_degree;
        min_haversine = std::min(
            {min_haversine, compute_haversine(to.y1), compute_haversine(std::clamp(closest_latitude, to.y0, to.y1))});
    }
    return 2 * earth_radius * std::asin(std::sqrt(std::min(min_haversine, 1.0)));
}

inline double compute_distance(const point<double>& from, const point<double>& to) {
    return compute_distance(from, box<double>{to.x, to.y, to.x, to.y});
}

/// Returns a value that is at most compute_distance to any point or box within `bounds`, despite rounding. It may be
/// negative. The edges of `bounds` may lie outside `world`, or be infinite.
inline double compute_lower_bound(const point<double>& from, const box<double>& bounds) {
    return compute_distance(from, clamp_to_world(bounds)) * (1 - detail::relative_margin) - detail::absolute_margin;
}

/// Returns a value that is at least compute_distance to any point within `bounds`, despite rounding.
inline double compute_upper_bound(const point<double>& from, const box<double>& bounds) {
    constexpr double margin = 1;  // Metres; exceeds the rounding error near the antipode.
    const point<double> antipode{from.x - std::copysign(180, from.x), -from.y};
    return std::numbers::pi * earth_radius - compute_lower_bound(antipode, bounds) + margin;
}

/// Returns boxes that contain every point of `world` whose compute_distance from `center` is at most `radius`: two if
/// the circle crosses the antimeridian, and otherwise one. `radius` must not be negative, and may be infinite.
inline box_list compute_bounding_boxes(const point<double>& center, double radius) {
    const double angle = (radius * (1 + detail::relative_margin) + detail::absolute_margin) / earth_radius;
    const double y0 = center.y - angle / radians_per_degree, y1 = center.y + angle / radians_per_degree;
    if (y0 <= world.y0 || y1 >= world.y1)
        return {{{{world.x0, std::max(y0, world.y0), world.x1, std::min(y1, world.y1)}}}, 1};
    const double sine = std::min(std::sin(angle) / detail::compute_latitude_cosine(center.y), 1.0);
    const double half_width = std::asin(sine) / radians_per_degree;
    const double x0 = center.x - half_width, x1 = center.x + half_width;
    if (x0 <= world.x0) return {{{{world.x0, y0, x1, y1}, {x0 + 360, y0, world.x1, y1}}}, 2};
    if (x1 >= world.x1) return {{{{x0, y0, world.x1, y1}, {world.x0, y0, x1 - 360, y1}}}, 2};
    return {{{{x0, y0, x1, y1}}}, 1};
}

}  // namespace quadscope::globe
