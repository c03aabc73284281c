#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <quadscope/cell.hpp>
#include <quadscope/detail/point_store.hpp>
#include <quadscope/geometry.hpp>

namespace quadscope::detail {

/// Recursive traversal for any index and area. Calls `visitor(cell, is_covered)` for each cell that touches `area` and
/// is a leaf, is fully covered, or has fewer than `min_points_to_split` points. Stops when `visitor` returns false.
template <class Index, class Area, class T, class Visitor>
bool traverse_cells(const Index& index, const Area& area, const cell& current, const box<T>& bounds,
                    std::uint32_t min_points_to_split, Visitor& visitor) {
    const bool is_covered = contains(area, bounds);
    if (is_covered || current.is_leaf || current.size() < min_points_to_split) return visitor(current, is_covered);
    const point<T> split = index.split_point(current);
    const std::array<cell, 4> children = index.children(current);
    for (unsigned i = 0; i < 4; ++i) {
        const box<T> child_bounds = quadrant(bounds, split, i);
        if (touches(area, child_bounds) &&
            !traverse_cells(index, area, children[i], child_bounds, min_points_to_split, visitor))
            return false;
    }
    return true;
}

template <class Index, class Area, class Visitor>
bool traverse_cells(const Index& index, const Area& area, std::uint32_t min_points_to_split, Visitor visitor) {
    return !touches(area, index.extent()) ||
           traverse_cells(index, area, index.root(), index.extent(), min_points_to_split, visitor);
}

/// Appends, in slot order, the largest non-empty cells with at most `max_size` points for which `should_split` is
/// false, and parts of larger leaves.
template <class Index, class ShouldSplit>
void list_blocks(const Index& index, const cell& current, std::uint32_t max_size, const ShouldSplit& should_split,
                 std::vector<slot_range>& blocks) {
    if (current.is_leaf || (current.size() <= max_size && !should_split(current))) {
        for (std::uint32_t begin = current.begin; begin < current.end; begin += max_size)
            blocks.push_back({begin, std::min(current.end, begin + max_size)});
    } else {
        for (const cell& child : index.children(current)) list_blocks(index, child, max_size, should_split, blocks);
    }
}

}  // namespace quadscope::detail
