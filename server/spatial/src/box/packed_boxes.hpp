#pragma once

#include "box/box_columns.hpp"

namespace quadscope::detail {

enum class tag_source : std::uint8_t { id, slot };

/// The bounding box of some boxes, and the union of their categories and of their masks.
template <class T>
struct box_summary {
    box<T> bounds;
    collision_filter filter;
};

/// Gives access to a tree's boxes by slot.
template <class T>
struct box_slot_view {
    const box_store<T>& store;
    std::span<const box_location> locations;

    [[nodiscard]] box<T> get_box(std::uint32_t slot) const {
        return store.chunks.get_box(locations[slot].storage_index);
    }
    [[nodiscard]] collision_filter get_filter(std::uint32_t slot) const {
        return store.chunks.get_filter(locations[slot].storage_index);
    }
};

/// A copy of a subset of a tree's boxes, in depth-first order. A small subtree is collapsed into one leaf, called a
/// batch. All nodes have tight bounds.
template <class T>
class packed_boxes {
public:
    struct node {
        box_summary<T> summary;  ///< Of the subtree's boxes.
        slot_range own_boxes;
        std::uint32_t end;          ///< End offset of the subtree's boxes.
        std::uint32_t first_child;  ///< 0 for a leaf.
    };
    /// The geometry of the tree node that a packed node was made from.
    struct source_node {
        box<T> loose_bounds;
        point<T> split;
    };

    /// Packs all boxes, tagged by id.
    void pack_all(const box_store<T>& store);
    void pack(const box_slot_view<T>& boxes, std::span<const std::uint32_t> slots, tag_source tags);

    /// Replaces `overlapping` by the nodes whose own boxes at offsets >= `first` may collide with `area`.
    void find_overlapping_nodes(const box_summary<T>& area, std::uint32_t first, std::vector<node>& overlapping) const;
    /// Appends the ranges of the nodes in `overlapping` that may collide with `area`. Returns their total size.
    static std::size_t append_ranges(std::span<const node> overlapping, const box_summary<T>& area, std::uint32_t first,
                                     std::vector<slot_range>& ranges);

    /// Returns the deepest node on the path to the centre of `bounds` whose loose bounds contain `bounds`.
    [[nodiscard]] std::uint32_t find_containing_node(const box<T>& bounds) const;

    [[nodiscard]] box_summary<T> summarize_range(slot_range range) const;

    [[nodiscard]] const box_columns<T>& columns() const { return columns_; }
    [[nodiscard]] const std::vector<node>& nodes() const { return nodes_; }
    [[nodiscard]] const box<T>& loose_bounds(std::uint32_t index) const { return source_nodes_[index].loose_bounds; }
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    /// Builds `nodes_`, and calls `map_node(tree node index, packed node index)` for each tree node, in offset order.
    template <class MapNode>
    void build_nodes(const box_store<T>& store, std::size_t count, MapNode map_node);
    template <class MapNode>
    void build_subtree(const box_store<T>& store, std::uint32_t source_index, std::uint32_t index,
                       std::size_t max_batch_boxes, MapNode& map_node);
    std::uint32_t assign_offsets(std::uint32_t index, std::uint32_t offset);
    void summarize_nodes();

    box_columns<T> columns_;
    std::vector<node> nodes_;
    std::vector<source_node> source_nodes_;
    std::vector<std::uint32_t> packed_node_indices_;  ///< By tree node index.
    std::vector<std::uint32_t> chunks_;
    std::vector<std::uint32_t> cursors_;  ///< By packed node: first its box count, then its write offset.
};

}  // namespace quadscope::detail
