// Upper estimates of the memory of the library's indexes, from their item count and options. None allocates.
#pragma once

#include <cstddef>
#include <cstdint>

namespace quadscope::scenes {

/// The small objects of a scene and its states, whatever the item count.
inline constexpr std::size_t scene_overhead_bytes = std::size_t{64} << 10U;

/// The items are assumed to be spread evenly.
struct index_spec {
    std::size_t item_count = 0;
    std::uint32_t capacity = 1, max_depth = 0;
};

/// The pair search of a box_tree.
struct pair_search_spec {
    std::size_t pair_count = 0;
    bool has_resting_boxes = false;  ///< Whether a search can follow a change of less than a third of the boxes.
};

/// The most pairs that a snapshot stores. The others are only counted.
constexpr std::size_t get_max_stored_pairs(std::size_t box_count) {
    return 4 * box_count + 1024;
}

std::size_t estimate_node_count(const index_spec& spec);

/// Build scratch included.
template <class T>
std::size_t estimate_point_tree_bytes(const index_spec& spec);
/// Of a point_grid<float>, build scratch included.
std::size_t estimate_point_grid_bytes(const index_spec& spec);

/// A box_tree with its pair search and a handle for each box.
template <class T>
std::size_t estimate_box_tree_bytes(const index_spec& spec, const pair_search_spec& search);
/// A box_index with its stored pairs and collision flags.
template <class T>
std::size_t estimate_box_snapshot_bytes(const index_spec& spec, std::size_t pair_count);

}  // namespace quadscope::scenes
