#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <quadscope/point_index.hpp>

#include "point/range_search.hpp"

namespace quadscope::detail {

/// Visits the cells that may contain a point within a shrinking distance from a target: first the target's cell, and
/// then, from the bottom up, the siblings of its ancestors, each depth first. It computes no cell bounds: the distance
/// to a cell follows from the split lines between it and the target.
///
/// A Collector has `scan(slot_range)`, and `get_limit()`, the greatest squared distance that is still of interest.
template <class T, class Layout, class Collector>
class nearest_traversal {
public:
    /// A cell with at most `max_scan_size` points is scanned as a whole.
    nearest_traversal(const Layout& layout, point<double> target, std::uint32_t max_scan_size, Collector& collector)
        : layout_(layout), target_(target), max_scan_size_(max_scan_size), collector_(collector) {}

    /// `bounds` must contain all points, and the target must lie within the range of T.
    [[gnu::always_inline]] void run(cell current, const box<T>& bounds) {
        struct ancestor {
            std::uint32_t node;
            unsigned quadrant;
            double min_gap;  ///< The least squared distance to a split line of this cell or of a cell above it.
        };
        std::array<ancestor, max_depth_limit> path;
        // If rounding moves the target onto a split line, it is still nearer to that line than to any point beyond it.
        const point<T> rounded{static_cast<T>(target_.x), static_cast<T>(target_.y)};
        const point<std::uint32_t> position = layout_.locate(rounded);
        const unsigned levels = layout_.get_located_level_count();
        double min_gap = std::numeric_limits<double>::infinity();
        while (should_descend(current)) {
            const point<T> split = layout_.split_point(current);
            const unsigned quadrant = current.depth < levels ? get_quadrant_at_level(position, levels - current.depth)
                                                             : quadrant_of(rounded, split);
            const point<double> gaps = compute_squared_offsets(split);
            min_gap = std::min(min_gap, std::min(gaps.x, gaps.y));
            path[current.depth] = {current.node, quadrant, min_gap};
            current = layout_.get_child(current, quadrant);
        }
        collector_.scan({current.begin, current.end});
        if (min_gap > collector_.get_limit()) return;

        const point<double> offsets = compute_squared_offsets(
            {std::min(std::max(rounded.x, bounds.x0), bounds.x1), std::min(std::max(rounded.y, bounds.y0), bounds.y1)});
        for (std::uint32_t level_count = current.depth; level_count > 0; --level_count) {
            const std::uint32_t depth = level_count - 1;
            if (path[depth].min_gap > collector_.get_limit()) return;
            const cell parent{.depth = depth, .is_leaf = false, .node = path[depth].node};
            visit_siblings(parent, path[depth].quadrant, offsets);
        }
    }

private:
    [[nodiscard]] bool should_descend(const cell& current) const {
        return (current.is_leaf ? 0 : current.size()) > max_scan_size_;
    }

    [[nodiscard]] point<double> compute_squared_offsets(point<T> p) const {
        const double dx = target_.x - p.x, dy = target_.y - p.y;
        return {dx * dx, dy * dy};
    }

    /// `offsets` holds lower bounds on the squared distances in x and in y to the points of `current`.
    [[gnu::always_inline]] void visit_cell(const cell& current, point<double> offsets) {
        if (current.is_leaf || current.size() <= max_scan_size_) return collector_.scan({current.begin, current.end});
        visit_children(current.node, current.depth, offsets);
    }

    [[gnu::noinline]] void visit_children(std::uint32_t node, std::uint32_t depth, point<double> offsets) {
        const cell parent{.depth = depth, .is_leaf = false, .node = node};
        const unsigned quadrant = quadrant_of(target_, to_double(layout_.split_point(parent)));
        if (const cell child = layout_.get_child(parent, quadrant); child.size() != 0) visit_cell(child, offsets);
        visit_siblings(parent, quadrant, offsets);
    }

    [[gnu::always_inline]] void visit_siblings(const cell& parent, unsigned quadrant, point<double> offsets) {
        const point<double> gaps = compute_squared_offsets(layout_.split_point(parent));
        // Indexed, so that there is no branch.
        const double xs[] = {offsets.x, std::max(offsets.x, gaps.x)}, ys[] = {offsets.y, std::max(offsets.y, gaps.y)};
        const unsigned nearer_side = 1 + static_cast<unsigned>(xs[1] + ys[0] > xs[0] + ys[1]);
#pragma GCC unroll 3
        for (const unsigned side : {nearer_side, nearer_side ^ 3U, 3U}) {
            const point<double> child_offsets{xs[side & 1U], ys[side >> 1U]};
            if (child_offsets.x + child_offsets.y > collector_.get_limit()) return;
            const cell child = layout_.get_child(parent, quadrant ^ side);
            if (child.size() != 0) visit_cell(child, child_offsets);
        }
    }

    const Layout& layout_;
    point<double> target_;
    std::uint32_t max_scan_size_;
    Collector& collector_;
};

}  // namespace quadscope::detail
