#pragma once

#include <bit>
#include <cstddef>

#include <quadscope/height_tree.hpp>

// The nodes of a height tree are numbered level by level from the root, and row by row within a level.
namespace quadscope::detail {

inline std::size_t count_nodes_wider_than(unsigned width, unsigned side) {
    const int levels = std::countr_zero(side) - std::countr_zero(width);
    return std::size_t{0x55555555} & ((std::size_t{1} << 2 * levels) - 1);  // 1 + 4 + 16 + ...
}

inline std::size_t get_node_index(height_node node, unsigned side) {
    const int shift = std::countr_zero(unsigned{node.width});
    return count_nodes_wider_than(node.width, side) + (std::size_t{node.row} >> shift) * (side >> shift) +
           (node.col >> shift);
}

inline height_node get_containing_node(unsigned col, unsigned row, unsigned width) {
    return {static_cast<std::uint16_t>(col & ~(width - 1)), static_cast<std::uint16_t>(row & ~(width - 1)),
            static_cast<std::uint16_t>(width)};
}

inline height_node get_parent(height_node node) {
    return get_containing_node(node.col, node.row, 2U * node.width);
}

/// Visits the nodes of width `min_width` or more, children before their parents.
template <class Visit>
void for_each_node_bottom_up(unsigned min_width, unsigned side, const Visit& visit) {
    for (unsigned width = min_width; width <= side; width *= 2) {
        for (unsigned row = 0; row < side; row += width) {
            for (unsigned col = 0; col < side; col += width) visit(get_containing_node(col, row, width));
        }
    }
}

}  // namespace quadscope::detail
