#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>

#include "point/cell_traversal.hpp"

// Finds the slot ranges that a box query must examine. Ranges that lie entirely inside the box are added to `covered`,
// and ranges that need a test of each point to `partial`. The index must have more than one cell.
namespace quadscope::detail {

/// Like min_points_to_descend, for find_ranges_by_traversal, which costs more for each cell.
inline constexpr std::uint32_t min_points_to_recurse = 256;

template <class Index, class Area, class Covered, class Partial>
void find_ranges_by_traversal(const Index& index, const Area& area, std::uint32_t min_points_to_split, Covered& covered,
                              Partial& partial) {
    traverse_cells(index, area, min_points_to_split, [&](const cell& visited, bool is_covered) {
        is_covered ? covered.add({visited.begin, visited.end}) : partial.add({visited.begin, visited.end});
        return !covered.is_stopped() && !partial.is_stopped();
    });
}

/// Returns the quadrant of the minimum corner of `area` in bits 0 and 1, and that of its maximum corner in bits 2 and
/// 3.
template <class T>
unsigned classify_corners(const box<T>& area, point<T> split) {
    return quadrant_of({area.x0, area.y0}, split) | quadrant_of({area.x1, area.y1}, split) << 2U;
}

/// The action at an internal node, precomputed for each result of classify_corners and each `descend_mask`.
struct alignas(16) traversal_step {
    std::array<std::uint8_t, 4> scan_bounds;       ///< One range for each row of children, as indices into `slots`.
    std::array<std::uint8_t, 4> descend_children;  ///< The first `descend_count` entries are valid.
    std::array<std::uint8_t, 4> covered_sides;     ///< For each of them, the inner sides that the box extends past.
    std::uint8_t descend_count;
};

/// In a mask of covered sides, bits 0 and 1 are a cell's minimum x and y, and bits 2 and 3 its maximum x and y.
inline constexpr std::uint8_t all_sides = 15;

constexpr traversal_step compute_step(unsigned corner_quadrants, unsigned descend_mask) {
    const unsigned low = corner_quadrants & 3U, high = corner_quadrants >> 2U;
    traversal_step step{{1, 1, 3, 3}, {}, {}, 0};
    for (std::uint8_t i = 0; i < 4; ++i) {
        if (((low & ~i) | (i & ~high)) != 0) continue;  // The box doesn't touch this child.
        if ((descend_mask >> i & 1U) == 0) {
            step.scan_bounds[i] = i + i % 2;
        } else {
            step.descend_children[step.descend_count] = i;
            step.covered_sides[step.descend_count++] = static_cast<std::uint8_t>((i & ~low) | (high & ~i) << 2U);
        }
    }
    return step;
}

inline constexpr auto traversal_steps = [] {
    std::array<std::array<traversal_step, 16>, 16> steps{};
    for (unsigned descend_mask = 0; descend_mask < 16; ++descend_mask) {
        for (unsigned corner_quadrants = 0; corner_quadrants < 16; ++corner_quadrants) {
            steps[descend_mask][corner_quadrants] = compute_step(corner_quadrants, descend_mask);
        }
    }
    return steps;
}();

/// Traverses a subtree without computing cell bounds, and with few data-dependent branches. The order is breadth first,
/// so that the processor can overlap the cache misses of several nodes.
template <class T, class Covered, class Partial>
void find_ranges_below(const internal_node<T>* internal_nodes, std::uint32_t start, const box<T>& area,
                       Covered& covered, Partial& partial, std::uint32_t start_covered_sides = 0) {
    std::array<std::uint32_t, 128> nodes;
    std::array<std::uint8_t, nodes.size()> covered_side_masks;
    nodes[0] = start;
    covered_side_masks[0] = static_cast<std::uint8_t>(start_covered_sides);
    const box<T> area_copy = area;
    for (std::size_t head = 0, tail = 1; head != tail && !covered.is_stopped() && !partial.is_stopped(); ++head) {
        const internal_node<T>& b = internal_nodes[nodes[head]];
        const std::uint32_t covered_sides = covered_side_masks[head];
        if (covered_sides == all_sides) {
            covered.add({b.slots[0], b.slots[4]});
            continue;
        }
        if (tail + 4 > nodes.size()) [[unlikely]] {
            find_ranges_below(internal_nodes, nodes[head], area, covered, partial, covered_sides);
            continue;
        }
        const traversal_step& step = traversal_steps[b.descend_mask][classify_corners(area_copy, b.split)];
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; ++i) nodes[tail + i] = b.child[step.descend_children[i]];
        const std::uint32_t inherited = std::bit_cast<std::uint32_t>(step.covered_sides) | covered_sides * 0x01010101U;
        std::memcpy(&covered_side_masks[tail], &inherited, sizeof inherited);
        tail += step.descend_count;
        partial.add({b.slots[step.scan_bounds[0]], b.slots[step.scan_bounds[1]]},
                    {b.slots[step.scan_bounds[2]], b.slots[step.scan_bounds[3]]});
    }
}

/// Returns the quadrant that contains a lattice position, `levels_left` levels above the lattice's cells.
inline unsigned get_quadrant_at_level(point<std::uint32_t> position, unsigned levels_left) {
    return (position.x >> (levels_left - 1) & 1U) | (position.y >> (levels_left - 1) & 1U) << 1U;
}

/// Returns the height above the lattice's cells of the lowest common ancestor of two positions.
inline unsigned count_differing_levels(point<std::uint32_t> a, point<std::uint32_t> b) {
    return static_cast<unsigned>(std::bit_width((a.x ^ b.x) | (a.y ^ b.y)));
}

template <class T, class Covered, class Partial>
void find_ranges(const point_tree<T>& /*index*/, const tree_layout<T>& layout, const box<T>& area, Covered& covered,
                 Partial& partial) {
    const internal_node<T>* const internal_nodes = layout.internal_nodes();
    const point<std::uint32_t> low = layout.locate({area.x0, area.y0});
    const unsigned differing_levels = count_differing_levels(low, layout.locate({area.x1, area.y1}));
    std::uint32_t start = 0;
    for (unsigned levels_left = layout.get_located_level_count(); levels_left > differing_levels; --levels_left) {
        const internal_node<T>& b = internal_nodes[start];
        const unsigned quadrant = get_quadrant_at_level(low, levels_left);
        start = b.child[quadrant];
        if (start == 0) return partial.add({b.slots[quadrant], b.slots[quadrant + 1]});
    }
    find_ranges_below(internal_nodes, start, area, covered, partial);
}

/// For a small box, the grid computes the cell indices directly. For a large box, traversing blocks of cells is
/// cheaper.
template <class T, class Covered, class Partial>
void find_ranges(const point_grid<T>& index, const grid_layout<T>& layout, const box<T>& area, Covered& covered,
                 Partial& partial) {
    constexpr std::uint32_t max_direct_cell_count = 256;
    const std::uint32_t left = layout.columns().compute_index(area.x0), right = layout.columns().compute_index(area.x1);
    const std::uint32_t top = layout.rows().compute_index(area.y0), bottom = layout.rows().compute_index(area.y1);
    if ((right - left + 1) * (bottom - top + 1) > max_direct_cell_count)
        return find_ranges_by_traversal(index, area, min_points_to_recurse, covered, partial);
    for (std::uint32_t row = top; row <= bottom; ++row) {
        // An even column and the next are adjacent in Morton order.
        for (std::uint32_t column = left; column <= right; column = (column | 1U) + 1) {
            partial.add(layout.slots(morton_key(column, row), std::min(column | 1U, right) - column + 1));
        }
    }
}

}  // namespace quadscope::detail
