// Which coordinates are valid, and boxes across the antimeridian. Files, live items and queries all use these rules.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <expected>
#include <quadscope/box_globe.hpp>

namespace quadscope::datasets {

inline constexpr double max_latitude = globe::world.y1;
/// Items may use longitudes from 0 to 360 too.
inline constexpr double max_input_longitude = 360;

inline bool is_latitude(double y) {
    return std::abs(y) <= max_latitude;
}

inline bool is_input_longitude(double x) {
    return std::abs(x) <= max_input_longitude;
}

/// Maps a finite longitude into [-180, 180], with no rounding.
inline double normalize_longitude(double longitude) {
    if (std::abs(longitude) <= 180) return longitude;
    // The subtraction is faster, and suffices for a file's longitudes.
    return std::abs(longitude) <= 360 ? longitude - std::copysign(360, longitude) : std::remainder(longitude, 360);
}

/// Normalizes x0 and x1. The result crosses ±180 if x0 > x1. A width of 360 or more gives [-180, 180].
inline box<double> normalize_longitude(const box<double>& bounds) {
    if (bounds.x1 - bounds.x0 >= 360) return {-180, bounds.y0, 180, bounds.y1};
    return {normalize_longitude(bounds.x0), bounds.y0, normalize_longitude(bounds.x1), bounds.y1};
}

enum class bounds_error : std::uint8_t { y_order, x_order, latitude_range, longitude_range };

/// Returns an item's `bounds` as a dataset stores them. Only a geographic box may have x0 > x1.
inline std::expected<box<double>, bounds_error> normalize_bounds(const box<double>& bounds, bool is_geographic) {
    if (bounds.y0 > bounds.y1) return std::unexpected(bounds_error::y_order);
    if (!is_geographic) {
        if (bounds.x0 > bounds.x1) return std::unexpected(bounds_error::x_order);
        return bounds;
    }
    if (!is_latitude(bounds.y0) || !is_latitude(bounds.y1)) return std::unexpected(bounds_error::latitude_range);
    if (!is_input_longitude(bounds.x0) || !is_input_longitude(bounds.x1))
        return std::unexpected(bounds_error::longitude_range);
    return normalize_longitude(bounds);
}

/// Splits an `item` that crosses the antimeridian into two boxes that do not.
inline std::array<box<double>, 2> split_at_antimeridian(const box<double>& item) {
    return {{{item.x0, item.y0, globe::world.x1, item.y1}, {globe::world.x0, item.y0, item.x1, item.y1}}};
}

/// Returns x0, y0, x1 and y1.
inline std::array<double, 4> get_edges(const box<double>& bounds) {
    return {bounds.x0, bounds.y0, bounds.x1, bounds.y1};
}

}  // namespace quadscope::datasets
