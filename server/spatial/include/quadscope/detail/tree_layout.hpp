#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <quadscope/cell.hpp>
#include <quadscope/detail/buffer.hpp>
#include <quadscope/detail/lattice.hpp>
#include <quadscope/detail/point_store.hpp>
#include <quadscope/point_options.hpp>

namespace quadscope::detail {

/// Scanning a cell with fewer points than this is cheaper than descending into its children.
inline constexpr std::uint32_t min_points_to_descend = 96;

/// An internal node. Leaves have no record of their own.
template <class T>
struct internal_node {
    point<T> split;
    std::array<std::uint32_t, 4> child;  ///< Node index of each child; 0 for a leaf, since node 0 is the root.
    std::array<std::uint32_t, 5> slots;  ///< Child i holds the slots from slots[i] up to slots[i + 1].
    std::uint32_t leaves : 28;           ///< Leaves in the subtree.
    /// Bit i: child i is an internal node with at least min_points_to_descend points.
    std::uint32_t descend_mask : 4;
};
static_assert(sizeof(internal_node<float>) == 48);

/// The insertion or removal of one point.
template <class T>
struct point_edit {
    point<T> position;
    std::uint32_t id;
    bool is_added;
};

/// The cells of a point_tree.
template <class T>
class tree_layout {
public:
    /// Fills `sorted`, which has the input's size and bounds, so that each cell's points are adjacent.
    void build(point_view<T> input, const box<T>& world, const point_options<T>& options, point_store<T>& sorted);

    /// Whether a layout of `count` points in the same world can be built by patching this one.
    [[nodiscard]] bool can_patch(std::uint32_t count, const point_options<T>& options) const;
    /// Produces the same cells as a full build of `previous_points` with `edits` applied. Reorders `edits`.
    void patch(const tree_layout& previous, point_view<T> previous_points, std::span<point_edit<T>> edits,
               const box<T>& world, const point_options<T>& options, point_store<T>& sorted);

    [[nodiscard]] tree_shape shape() const { return shape_; }
    [[nodiscard]] std::size_t memory_bytes() const { return internal_nodes_.size() + scratch_.memory_bytes(); }
    [[nodiscard]] const internal_node<T>* internal_nodes() const {
        return internal_nodes_.as<const internal_node<T>>();
    }
    /// Returns the column and the row of `p`, get_located_level_count() levels below the root; that is 0 if the world
    /// has no lattice. They give the path from the root without dependent loads of split points.
    [[nodiscard]] point<std::uint32_t> locate(point<T> p) const { return root_lattice_.locate(p); }
    [[nodiscard]] unsigned get_located_level_count() const { return root_lattice_.levels; }

    [[nodiscard]] cell get_child(const cell& parent, std::size_t i) const {
        const internal_node<T>& b = internal_nodes()[parent.node];
        return {b.slots[i], b.slots[i + 1], parent.depth + 1, b.child[i] == 0, b.child[i]};
    }
    [[nodiscard]] point<T> split_point(const cell& parent) const { return internal_nodes()[parent.node].split; }
    [[nodiscard]] std::size_t leaf_count(const cell& parent) const { return internal_nodes()[parent.node].leaves; }

private:
    template <class TryBuild>
    void build_with_retry(point_view<T> input, const box<T>& world, const point_options<T>& options,
                          point_store<T>& sorted, TryBuild try_build);

    std::uint32_t capacity_ = 0;
    unsigned max_depth_ = 0;
    buffer internal_nodes_;
    point_store<T> scratch_;
    tree_shape shape_;
    lattice<T> root_lattice_;
};

}  // namespace quadscope::detail
