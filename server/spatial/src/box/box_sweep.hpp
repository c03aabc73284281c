// The exact test of a ray or a swept box against one box, and the coefficients of its conservative SIMD test.
#pragma once

#include <cmath>
#include <limits>
#include <tuple>

#include <quadscope/box_types.hpp>

namespace quadscope::detail {

/// Orders by t and id. Hits that share both are ordered by their normals, so that no result depends on the tree.
inline constexpr auto is_earlier_hit = [](const surface_hit& a, const surface_hit& b) {
    if (a.id == b.id && a.t == b.t) [[unlikely]]
        return std::tie(a.normal.x, a.normal.y) < std::tie(b.normal.x, b.normal.y);
    return static_cast<bool>(int{a.t < b.t} | (int{a.t == b.t} & int{a.id < b.id}));
};

/// The motion of a swept box along one axis. It enters a box's slab at (near edge - `leading_edge`) / `direction`, and
/// leaves it at (far edge - `trailing_edge`) / `direction`.
struct sweep_axis {
    sweep_axis(double low, double high, double axis_direction)
        : direction(axis_direction), is_negative(std::signbit(direction)) {
        constexpr double margin = 0x1p-40, max_value = std::numeric_limits<double>::max();
        const double edges[] = {high, low};  // Indexed, so that there is no branch on the sign.
        leading_edge = edges[is_negative];
        exit_origin = trailing_edge = edges[!is_negative];
        const double inverse = 1 / direction;
        entry_scale = inverse * (1 - margin);
        exit_scale = inverse * (1 + margin);
        if (std::abs(exit_scale) > max_value) [[unlikely]] {
            entry_scale = std::copysign(max_value / 2, direction);
            // Avoids 0 * infinity for a far edge that equals `trailing_edge`.
            exit_origin = std::nextafter(trailing_edge, -exit_scale);
        }
    }

    struct interval {
        double entry, exit;
    };

    /// Returns the exact range of t in which the slabs overlap.
    [[nodiscard]] interval clip_to_slab(double near_edge, double far_edge) const {
        if (direction != 0) [[likely]]
            return {(near_edge - leading_edge) / direction, (far_edge - trailing_edge) / direction};
        constexpr double infinity = std::numeric_limits<double>::infinity();
        const bool overlaps = is_negative ? near_edge >= leading_edge && far_edge <= trailing_edge
                                          : near_edge <= leading_edge && far_edge >= trailing_edge;
        return {-infinity, overlaps ? infinity : -infinity};
    }

    double direction;
    bool is_negative;
    double leading_edge, trailing_edge;
    /// Because rounding is monotonic, (near edge - `leading_edge`) * `entry_scale` is at most a non-negative exact
    /// entry, and (far edge - `exit_origin`) * `exit_scale` is at least a positive exact exit.
    double entry_scale, exit_scale, exit_origin;
};

/// Fills `hit` except for its id, and returns whether the motion touches the box at some t from 0 to `max_t`.
inline bool compute_hit(const sweep_axis& x_axis, sweep_axis::interval x, const sweep_axis& y_axis,
                        sweep_axis::interval y, double max_t, surface_hit& hit) {
    const double entry = std::max(x.entry, y.entry);
    hit.t = std::max(0.0, entry);
    constexpr double components[] = {0, 0, -1, 1};
    const int crosses_edge = entry >= 0 ? 1 : 0, is_along_x = x.entry >= y.entry ? 1 : 0;
    hit.normal = {components[2 * (crosses_edge & is_along_x) + int{x_axis.is_negative}],
                  components[2 * (crosses_edge & ~is_along_x) + int{y_axis.is_negative}]};
    return hit.t <= std::min(std::min(x.exit, y.exit), max_t);
}

}  // namespace quadscope::detail
