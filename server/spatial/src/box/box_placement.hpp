// The rules that assign a box to a node. Single inserts and the bulk loader share them, so they build the same tree.
#pragma once

#include <algorithm>
#include <limits>

#include <quadscope/box_tree.hpp>

namespace quadscope::detail {

template <class T>
inline constexpr box<T> empty_bounds{std::numeric_limits<T>::infinity(), std::numeric_limits<T>::infinity(),
                                     -std::numeric_limits<T>::infinity(), -std::numeric_limits<T>::infinity()};

/// The properties of a box that determine its node.
template <class T>
struct center_extent {
    /// The differences from which `half_extent` is computed may have been rounded down.
    static constexpr T rounding_factor = 1 + 2 * std::numeric_limits<T>::epsilon();

    point<T> center;
    T half_extent;  ///< The greatest distance from `center` to an edge.
};

/// box_build_kernels.cpp has the SIMD form, which must give the same values.
template <class T>
inline center_extent<T> to_center_extent(const box<T>& b) {
    const point<T> center = center_of(b);
    // Nested std::max compiles to branches here, which depend on rounding errors and are mispredicted.
    const auto max_of = [](T first, T second) { return first > second ? first : second; };
    const T half_extent = max_of(max_of(b.x1 - center.x, center.x - b.x0), max_of(b.y1 - center.y, center.y - b.y0));
    return {center, half_extent * center_extent<T>::rounding_factor};
}

template <class T>
inline bool fits_node(const center_extent<T>& extent, const box_node<T>& target) {
    const auto [x, y] = extent.center;
    return x >= target.cell.x0 && x < target.cell.x1 && y >= target.cell.y0 && y < target.cell.y1 &&
           (extent.half_extent <= target.half_side || target.parent == null_index);
}

/// Whether `p` lies in both half-open boxes. Comparing x and y at once avoids seven branches.
template <class T>
inline bool is_within_both(const point<T>& p, const box<T>& first, const box<T>& second) {
    using pair [[gnu::vector_size(2 * sizeof(T))]] = T;
    const pair position{p.x, p.y};
    const auto is_within = (position >= pair{first.x0, first.y0}) & (position < pair{first.x1, first.y1}) &
                           (position >= pair{second.x0, second.y0}) & (position < pair{second.x1, second.y1});
    return (is_within[0] & is_within[1]) != 0;
}

template <class T>
inline bool fits_child(const center_extent<T>& extent, const box_node<T>& parent) {
    return !parent.is_leaf() && extent.half_extent <= parent.half_side / 2;
}

template <class T>
inline bool should_split(const box_node<T>& node, const box_options<T>& options) {
    return node.count > options.capacity && node.depth < options.max_depth;
}

/// Returns the coordinate at which a child from `low` to `high` splits. `offset` is plus or minus its half side.
template <class T>
inline T compute_child_split(T parent_split, T offset, T low, T high) {
    return std::min(std::max(parent_split + offset, low), high);
}

/// Returns the square on the longer side of `bounds`, scaled by `margin`.
template <class T>
box_world<T> make_world(const box<T>& bounds, T margin) {
    const T half_length = half_side_of(bounds);
    const T half_side = half_length > 0 ? std::min(half_length * margin, std::numeric_limits<T>::max()) : 1;
    const auto [x, y] = center_of(bounds);
    return {{x, y}, half_side, {x - half_side, y - half_side, x + half_side, y + half_side}};
}

/// Returns the world of a tree without the `world` option, from the bounds of its boxes' centres.
template <class T>
box_world<T> fit_world(const box<T>& centers) {
    return make_world(centers, T{1.0625});
}

template <class T>
box_group<T> make_empty_group(const point<T>& split) {
    return {box_quad<T>::make_filled(empty_bounds<T>.x0, empty_bounds<T>.x1), {}, {}, to_ordered_bits(split)};
}

/// Replaces the nodes of `store` by an empty root.
template <class T>
void reset_nodes(box_store<T>& store, const box_world<T>& world, unsigned max_depth) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    store.nodes.assign(
        1, {.cell = {-infinity, -infinity, infinity, infinity}, .split = world.center, .half_side = world.half_side});
    store.groups.assign(1, make_empty_group<T>({}));
    store.group_categories.assign(store.chunks.has_filters() ? 1 : 0, {});
    store.nodes_by_depth.assign(max_depth + 1, 0);
    store.nodes_by_depth[0] = 1;
}

/// Ensures that `append_node_group` can be called `count` times without an allocation.
template <class T>
void reserve_node_groups(box_store<T>& store, std::size_t count) {
    ensure_capacity(store.groups, store.groups.size() + count);
    store.nodes.reserve(4 * store.groups.capacity() - 3);
    if (store.chunks.has_filters()) store.group_categories.reserve(store.groups.capacity());
}

/// Appends four uninitialized nodes, and returns the index of the first.
template <class T>
std::uint32_t append_node_group(box_store<T>& store) {
    reserve_node_groups(store, 1);
    const auto first = static_cast<std::uint32_t>(store.nodes.size());
    store.nodes.resize(first + 4);
    store.groups.resize(store.groups.size() + 1);
    if (store.chunks.has_filters()) store.group_categories.resize(store.groups.size());
    return first;
}

/// Makes the group at `first` the empty children of the leaf `index`.
template <class T>
void attach_children(box_store<T>& store, std::uint32_t index, std::uint32_t first) {
    box_node<T>& parent = store.nodes[index];
    const T half_side = parent.half_side / 2;
    for (unsigned child = 0; child < 4; ++child) {
        const box<T> cell = quadrant(parent.cell, parent.split, child);
        const point<T> split{
            compute_child_split(parent.split.x, child % 2 == 0 ? -half_side : half_side, cell.x0, cell.x1),
            compute_child_split(parent.split.y, child / 2 == 0 ? -half_side : half_side, cell.y0, cell.y1)};
        store.nodes[first + child] = {
            .cell = cell, .split = split, .half_side = half_side, .parent = index, .depth = parent.depth + 1};
    }
    store.groups[get_group_index(first)] = make_empty_group(parent.split);
    if (store.chunks.has_filters()) store.group_categories[get_group_index(first)] = {};
    store.set_first_child(index, first);
    store.nodes_by_depth[parent.depth + 1] += 4;
}

/// Makes the search bounds of node `index` and of its ancestors contain `bounds`.
template <class T>
inline void grow_search_bounds(box_store<T>& store, std::uint32_t index, const box<T>& bounds) {
    for (; index != null_index; index = store.nodes[index].parent) {
        const box<T> current = store.get_search_bounds(index);
        if (contains(current, bounds)) return;
        store.set_search_bounds(index, hull(current, bounds));
    }
}

/// Grows the search bounds of node `index`, so that updates within its cell and `world` need not check them.
template <class T>
void cover_cell(box_store<T>& store, std::uint32_t index, const box<T>& world) {
    box_node<T>& node = store.nodes[index];
    const T margin = node.covered_half_extent = node.max_half_extent;
    grow_search_bounds(store, index,
                       {std::max(node.cell.x0, world.x0) - margin, std::max(node.cell.y0, world.y0) - margin,
                        std::min(node.cell.x1, world.x1) + margin, std::min(node.cell.y1, world.y1) + margin});
}

/// Adds `category` to node `index` and to its ancestors.
template <class T>
inline void add_node_category(box_store<T>& store, std::uint32_t index, std::uint32_t category) {
    if (!store.chunks.has_filters()) return;
    for (; index != null_index && (category & ~store.get_categories(index)) != 0; index = store.nodes[index].parent)
        store.group_categories[get_group_index(index)][get_group_lane(index)] |= category;
}

}  // namespace quadscope::detail
