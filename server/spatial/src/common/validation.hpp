#pragma once

#include <cmath>
#include <initializer_list>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>

#include <quadscope/detail/point_store.hpp>
#include <quadscope/geometry.hpp>
#include <quadscope/globe.hpp>
#include <quadscope/point_options.hpp>

// Validation of the arguments of public functions.
namespace quadscope::detail {

/// Returns "(a, b, ...)", with the shortest digits that identify each value.
std::string format_numbers(std::initializer_list<double> values);

inline std::string format_box(const box<double>& b) {
    return format_numbers({b.x0, b.y0, b.x1, b.y1});
}

[[noreturn]] void throw_invalid_area(const box<double>& area);
[[noreturn]] void throw_invalid_area(const circle<double>& area);

template <class T>
bool is_finite(const box<T>& b) {
    return std::isfinite(b.x0) && std::isfinite(b.y0) && std::isfinite(b.x1) && std::isfinite(b.y1);
}

template <class T>
void validate_options(const point_options<T>& options) {
    if (options.capacity == 0) throw std::invalid_argument("capacity must be at least 1, got 0");
    if (options.threads == 0) throw std::invalid_argument("threads must be at least 1, got 0");
    if (options.max_depth > max_depth_limit) {
        throw std::invalid_argument("max_depth must be from 0 to " + std::to_string(max_depth_limit) + ", got " +
                                    std::to_string(options.max_depth));
    }
    if (options.world && (!is_finite(*options.world) || is_empty(*options.world))) {
        throw std::invalid_argument("world must have finite edges with x0 <= x1 and y0 <= y1");
    }
}

inline void validate_sizes(std::size_t x_count, std::size_t y_count) {
    constexpr std::size_t max_point_count = std::numeric_limits<std::int32_t>::max();
    if (x_count != y_count) {
        throw std::invalid_argument("xs and ys must have the same size, got " + std::to_string(x_count) + " and " +
                                    std::to_string(y_count));
    }
    if (x_count > max_point_count) {
        throw std::invalid_argument("an index holds at most " + std::to_string(max_point_count) + " points, got " +
                                    std::to_string(x_count));
    }
}

inline void validate_thread_count(int thread_count) {
    if (thread_count < 1)
        throw std::invalid_argument("thread_count must be at least 1, got " + std::to_string(thread_count));
}

inline void validate_query_count(std::size_t query_count) {
    constexpr std::size_t max_query_count = std::numeric_limits<std::int32_t>::max();
    if (query_count > max_query_count) {
        throw std::invalid_argument("a batch must have at most " + std::to_string(max_query_count) + " queries, got " +
                                    std::to_string(query_count));
    }
}

template <class T>
void validate_globe_bounds(const point_store<T>& points) {
    if (points.size() == 0 || contains(globe::world, points.bounds())) return;
    throw std::invalid_argument(
        "a query on the globe needs points with x from -180 to 180 and y from -90 to 90, got the bounds " +
        format_box(to_double(points.bounds())));
}

/// Throws an error with the index of the first non-finite point, which must exist.
template <class T>
[[noreturn]] void throw_non_finite_point(std::span<const T> xs, std::span<const T> ys) {
    std::size_t i = 0;
    while (std::isfinite(xs[i]) && std::isfinite(ys[i])) ++i;
    throw std::invalid_argument("coordinates must be finite, got (" + std::to_string(xs[i]) + ", " +
                                std::to_string(ys[i]) + ") at position " + std::to_string(i));
}

/// Returns false if `area` is empty. Throws std::invalid_argument if it contains a NaN.
inline bool validate_area(const box<double>& area) {
    if (area.x0 <= area.x1 && area.y0 <= area.y1) return true;
    if (std::isunordered(area.x0, area.x1) || std::isunordered(area.y0, area.y1)) throw_invalid_area(area);
    return false;
}

inline bool validate_area(const circle<double>& area) {
    if (!std::isfinite(area.center.x) || !std::isfinite(area.center.y) || std::isnan(area.radius))
        throw_invalid_area(area);
    return area.radius >= 0;
}

}  // namespace quadscope::detail
