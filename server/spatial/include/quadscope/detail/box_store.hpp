#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <quadscope/detail/box_chunks.hpp>

namespace quadscope::detail {

/// A node of a loose quadtree. A box is stored in the deepest node whose cell contains its centre and is at least as
/// large as the box. A box_node<float> occupies one cache line.
template <class T>
struct alignas(sizeof(T) == sizeof(float) ? 64 : 32) box_node {
    box<T> cell;            ///< Half-open. Infinite on the world's border, so every centre is in some cell.
    point<T> split;         ///< The common corner of the four children.
    T half_side;            ///< Half the side of the cell, clipped to the world.
    T max_half_extent = 0;  ///< Upper bound on the half extent of the subtree's boxes.
    /// The node's search bounds contain every box up to this half extent whose centre is in the cell and in the world.
    /// At most `max_half_extent`. Negative until a box of the node is updated, so that static boxes keep tight bounds.
    T covered_half_extent = -1;
    std::uint32_t parent = null_index;
    std::uint32_t first_child = 0;  ///< The children are contiguous. 0 for a leaf, since node 0 is the root.
    std::uint32_t count = 0;        ///< Boxes in the subtree.
    std::uint32_t depth = 0;

    [[nodiscard]] bool is_leaf() const { return first_child == 0; }
    /// Contains every box of the subtree, even after rounding, because rounding is monotonic.
    [[nodiscard]] box<T> bounds() const {
        return {cell.x0 - max_half_extent, cell.y0 - max_half_extent, cell.x1 + max_half_extent,
                cell.y1 + max_half_extent};
    }
};

template <class T>
using ordered_bits = std::conditional_t<sizeof(T) == sizeof(std::int32_t), std::int32_t, std::int64_t>;

/// Returns integers that are ordered like the coordinates. An integer comparison has a third of the latency.
template <class T>
point<ordered_bits<T>> to_ordered_bits(const point<T>& p) {
    const auto convert = [](T value) {
        const auto bits = std::bit_cast<ordered_bits<T>>(value);
        return bits ^ (bits >> (8 * sizeof(T) - 1) & std::numeric_limits<ordered_bits<T>>::max());
    };
    return {convert(p.x), convert(p.y)};
}

/// What a query needs of four sibling nodes, so that it reads no box_node.
template <class T>
struct box_group {
    /// Each lane contains the boxes and the search bounds of that node's subtree. They start tight and only grow.
    box_quad<T> search_bounds;
    std::array<box_list, 4> own_boxes;
    std::array<std::uint32_t, 4> child_groups;  ///< 0 for a leaf.
    point<ordered_bits<T>> split;               ///< The common corner of the four nodes.

    /// Returns the node to search first for a query around `pivot`. No result depends on it.
    [[nodiscard]] unsigned find_lane(const point<ordered_bits<T>>& pivot) const { return quadrant_of(pivot, split); }
};

/// The root is the last node of group 0, which has no others.
constexpr std::uint32_t get_group_index(std::uint32_t node_index) {
    return (node_index + 3) / 4;
}
constexpr std::uint32_t get_group_lane(std::uint32_t node_index) {
    return (node_index + 3) % 4;
}

/// The square that the root divides.
template <class T>
struct box_world {
    point<T> center;
    T half_side;
    box<T> bounds;
};

/// Everything is linked by index, so a copy is a few memcpys.
template <class T>
struct box_store {
    /// The root, followed by groups of four siblings.
    box_vector<box_node<T>> nodes;
    box_vector<box_group<T>> groups;
    /// By group and lane: a superset of the categories in the node's subtree. Empty unless `chunks.has_filters()`.
    box_vector<std::array<std::uint32_t, 4>> group_categories;
    box_chunks<T> chunks;
    std::vector<std::uint32_t> nodes_by_depth;

    // Each `index` is that of a node.
    [[nodiscard]] const box_list& get_own_boxes(std::uint32_t index) const {
        return groups[get_group_index(index)].own_boxes[get_group_lane(index)];
    }
    [[nodiscard]] box_list& get_own_boxes(std::uint32_t index) {
        return groups[get_group_index(index)].own_boxes[get_group_lane(index)];
    }
    [[nodiscard]] box<T> get_search_bounds(std::uint32_t index) const {
        return groups[get_group_index(index)].search_bounds.get(get_group_lane(index));
    }
    void set_search_bounds(std::uint32_t index, const box<T>& bounds) {
        groups[get_group_index(index)].search_bounds.set(get_group_lane(index), bounds);
    }
    [[nodiscard]] std::uint32_t get_categories(std::uint32_t index) const {
        return chunks.has_filters() ? group_categories[get_group_index(index)][get_group_lane(index)]
                                    : collision_filter{}.category;
    }
    /// `first_child` is 0 for a leaf.
    void set_first_child(std::uint32_t index, std::uint32_t first_child) {
        nodes[index].first_child = first_child;
        groups[get_group_index(index)].child_groups[get_group_lane(index)] = get_group_index(first_child);
    }
};

/// The location of a slot's box. A box keeps its slot from insertion to removal.
struct box_location {
    std::uint32_t node = null_index;           ///< `null_index` for a free slot.
    std::uint32_t storage_index = null_index;  ///< Into `chunks`; for a free slot, the next free slot.
    std::uint32_t serial = 0;                  ///< Sequence number of the insertion; 0 for a free slot.
    std::uint32_t id = 0;
};

/// Skips 0 when the serial number wraps around.
constexpr std::uint32_t get_next_serial(std::uint32_t serial) {
    return std::max(serial + 1, 1U);
}

}  // namespace quadscope::detail
