#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <type_traits>

#include "common/kernel_area.hpp"
#include "point/cell_traversal.hpp"
#include "point/range_batch.hpp"
#include "point/range_search.hpp"
#include "point/scalar_areas.hpp"
#include "simd/query_kernels.hpp"

namespace quadscope::detail {

/// Returns a box that contains every point of type T within `radius` of `bounds`, despite rounding.
template <class T>
box<T> expand_box(const box<double>& bounds, double radius) {
    // The additions and conversions are monotonic, so they move no edge past a point.
    const double margin = radius * (1 + 0x1p-48);
    return {static_cast<T>(bounds.x0 - margin), static_cast<T>(bounds.y0 - margin), static_cast<T>(bounds.x1 + margin),
            static_cast<T>(bounds.y1 + margin)};
}

template <class T>
box<T> compute_bounding_box(const circle<double>& area) {
    return expand_box<T>({area.center.x, area.center.y, area.center.x, area.center.y}, area.radius);
}

/// Calls `search` with the fastest exact form of a non-empty area: a box<T>, a circle<double> or a wide_circle.
template <class T, class Search>
auto dispatch_area(const box<double>& area, Search search) {
    return search(to_kernel_area<T>(area));
}

template <class T, class Search>
auto dispatch_area(const circle<double>& area, Search search) {
    if (has_normal_square(area.radius) || area.radius == std::numeric_limits<double>::infinity()) return search(area);
    if (area.radius != 0) return search(wide_circle(area));
    return search(to_kernel_area<T>(box<double>{area.center.x, area.center.y, area.center.x, area.center.y}));
}

/// The range queries of an index. An area is a result of dispatch_area, a globe_circle or a crossing_box.
template <class T, class Layout>
class range_query {
public:
    using ranges = std::span<const slot_range>;

    range_query(const point_index<T, Layout>& index, const Layout& layout, const point_view<T>& points)
        : index_(index), layout_(layout), points_(points) {}

    /// Passes the ids in `area` to `sink` in batches, until it returns false. Returns whether it passed all.
    template <class Area, class Sink>
    bool list_hits(const Area& area, Sink sink) const {
        return search_ranges(
            area,
            [&](ranges slots) {
                return std::ranges::all_of(
                    slots, [&](slot_range range) { return sink({points_.ids + range.begin, range.size()}); });
            },
            [&](ranges slots) { return list_inside(slots, area, id_sink(sink)); });
    }

    template <class Area>
    [[nodiscard]] std::size_t count_hits(const Area& area) const {
        std::size_t found = 0;
        search_ranges(
            area,
            [&](ranges slots) {
                for (const slot_range range : slots) found += range.size();
                return true;
            },
            [&](ranges slots) {
                found += count_inside(slots, area);
                return true;
            });
        return found;
    }

    /// Traverses the cells that touch `shape`, and tests points against `area`, which must contain the same points.
    template <class Shape, class Area>
    [[nodiscard]] query_stats compute_statistics(const Shape& shape, const Area& area) const {
        query_stats stats;
        const auto count_partial = [&](ranges slots) {
            stats.found += count_inside(slots, area);
            return true;
        };
        range_batch partial(count_partial);
        traverse_cells(index_, shape, 0, [&](const cell& visited, bool is_covered) {
            stats.opened += index_.leaf_count(visited);
            stats.checked += visited.size();
            if (is_covered) {
                stats.found += visited.size();
            } else {
                partial.add({visited.begin, visited.end});
            }
            return true;
        });
        partial.flush();
        return stats;
    }

    /// Passes the slot ranges inside `area` to `on_covered`, and those that need a test of each point to `on_partial`,
    /// until one of them returns false. Returns whether it passed all.
    template <class Area, class OnCovered, class OnPartial>
    [[gnu::always_inline]] bool search_ranges(const Area& area, const OnCovered& on_covered,
                                              const OnPartial& on_partial) const {
        if constexpr (std::is_same_v<Area, circle<double>>) {
            // The bounding box has the faster traversal, but its corners add too many points to a large circle.
            bounded_range_list bounding_ranges;
            find_box_ranges(compute_bounding_box<T>(area), bounding_ranges, bounding_ranges);
            if (!bounding_ranges.is_stopped()) return on_partial(bounding_ranges.get_ranges());
        }
        range_batch covered(on_covered);
        range_batch partial(on_partial);
        if constexpr (std::is_same_v<Area, box<T>>) {
            if (!is_empty(area)) find_box_ranges(area, covered, partial);
        } else {
            find_ranges_by_traversal(index_, area, has_kernel<Area> ? min_points_to_recurse : 16, covered, partial);
        }
        return !partial.is_stopped() && covered.flush() && partial.flush();
    }

    /// Adds ranges that hold all points in `area` to two range_batch or bounded_range_list objects.
    template <class Covered, class Partial>
    void find_box_ranges(const box<T>& area, Covered& covered, Partial& partial) const {
        if (index_.root().is_leaf) return partial.add({0, index_.root().end});
        find_ranges(index_, layout_, area, covered, partial);
    }

    /// Passes the ids in `area` among `slots` to `sink`.
    template <class Area>
    bool list_inside(ranges slots, const Area& area, id_sink sink) const {
        if constexpr (std::is_same_v<Area, box<T>>) {
            return kernels_.list_in_box(points_, slots, area, sink);
        } else if constexpr (has_kernel<Area>) {
            return kernels_.list_in_circle(points_, slots, area, sink);
        } else {
            for (const slot_range range : slots) {
                for (std::uint32_t slot = range.begin; slot < range.end; ++slot) {
                    if (contains(area, points_.at(slot)) && !sink({points_.ids + slot, 1})) return false;
                }
            }
            return true;
        }
    }

private:
    template <class Area>
    static constexpr bool has_kernel = std::is_same_v<Area, box<T>> || std::is_same_v<Area, circle<double>>;

    template <class Area>
    [[nodiscard]] std::size_t count_inside(ranges slots, const Area& area) const {
        if constexpr (std::is_same_v<Area, box<T>>) {
            return kernels_.count_in_box(points_, slots, area);
        } else if constexpr (has_kernel<Area>) {
            return kernels_.count_in_circle(points_, slots, area);
        } else {
            std::size_t found = 0;
            auto add_count = [&](id_span ids) { found += ids.size(); };
            list_inside(slots, area, id_sink(add_count));
            return found;
        }
    }

    const point_index<T, Layout>& index_;
    const Layout& layout_;
    point_view<T> points_;
    const query_kernels<T>& kernels_ = query_kernels<T>::get_best_table();
};

}  // namespace quadscope::detail
