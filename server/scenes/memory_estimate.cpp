#include "scenes/memory_estimate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <quadscope/box_tree.hpp>
#include <quadscope/detail/grid_layout.hpp>
#include <quadscope/detail/tree_layout.hpp>

namespace quadscope::scenes {
namespace {

/// The probability that a Poisson variable with this `mean` exceeds `capacity`.
double get_overflow_probability(double mean, std::uint32_t capacity) {
    if (mean > 2.0 * capacity + 30) return 1;
    // exp(-mean) underflows a double at the largest capacities.
    long double term = std::exp(-static_cast<long double>(mean)), sum = term;
    for (std::uint32_t count = 1; count <= capacity; ++count) sum += term *= mean / count;
    return std::max(0.0, static_cast<double>(1 - sum));
}

/// The expected number of cells that hold more than `capacity` items, plus a tenth.
std::size_t estimate_split_count(const index_spec& spec) {
    if (spec.item_count <= spec.capacity) return 0;
    double total = 0, cell_count = 1;
    for (std::uint32_t depth = 0; depth < spec.max_depth; ++depth, cell_count *= 4) {
        const double mean = static_cast<double>(spec.item_count) / cell_count;
        const double split_count = cell_count * get_overflow_probability(mean, spec.capacity);
        total += split_count;
        if (split_count < 0.5) break;
    }
    return static_cast<std::size_t>(std::ceil(total * 1.1));
}

/// detail::buffer allocates 1/32 more than it is asked for.
std::size_t add_buffer_slack(std::size_t bytes) {
    return bytes + bytes / 32;
}

template <class T>
std::size_t estimate_point_store_bytes(std::size_t point_count) {
    return add_buffer_slack((point_count + 2 * detail::point_store<T>::padding) *
                            (2 * sizeof(T) + sizeof(std::uint32_t)));
}

/// The last chunk of a leaf is partly empty, and the array grows in steps of 1/16.
std::size_t estimate_chunk_count(const index_spec& spec) {
    const std::size_t leaf_count = 3 * estimate_split_count(spec) + 1;
    return std::min(spec.item_count, spec.item_count / detail::chunk_lanes + leaf_count * 2 / 5 + 1) * 17 / 16;
}

template <class T>
std::size_t get_box_store_bytes(std::size_t node_count, std::size_t chunk_count) {
    return node_count * sizeof(detail::box_node<T>) +
           (node_count / 4 + 1) * (sizeof(detail::box_group<T>) + sizeof(std::uint32_t)) +
           chunk_count * (sizeof(detail::box_chunk<T>) + sizeof(std::uint32_t));
}

}  // namespace

std::size_t estimate_node_count(const index_spec& spec) {
    return 4 * estimate_split_count(spec) + 1;
}

template <class T>
std::size_t estimate_point_tree_bytes(const index_spec& spec) {
    const std::size_t store_bytes = estimate_point_store_bytes<T>(spec.item_count);
    if (spec.item_count <= spec.capacity || spec.max_depth == 0) return store_bytes;
    // A build starts with 7/8 of an internal node for each `capacity` points, and grows the array by half if that is
    // too few.
    constexpr std::size_t spare_node_count = 256;
    const std::size_t complete_tree_count = (std::size_t{1} << 2 * std::min(spec.max_depth, 15U)) / 3;
    const std::size_t internal_node_count = std::min(
        std::max(spec.item_count / spec.capacity * 7 / 8, estimate_split_count(spec) * 3 / 2), complete_tree_count);
    return 2 * store_bytes +
           add_buffer_slack((internal_node_count + spare_node_count) * sizeof(detail::internal_node<T>));
}

std::size_t estimate_point_grid_bytes(const index_spec& spec) {
    const std::size_t store_bytes = estimate_point_store_bytes<float>(spec.item_count);
    const unsigned max_depth = std::min(spec.max_depth, detail::grid_layout<float>::depth_limit);
    unsigned depth = 0;
    while (depth < max_depth && spec.item_count > std::size_t{spec.capacity} << 2 * depth) ++depth;
    if (depth == 0) return store_bytes;
    // One start for each cell, and one key for each point.
    return store_bytes + add_buffer_slack(((std::size_t{1} << 2 * depth) + spec.item_count) * sizeof(std::uint32_t));
}

template <class T>
std::size_t estimate_box_tree_bytes(const index_spec& spec, const pair_search_spec& search) {
    const std::size_t box_count = spec.item_count, node_count = estimate_node_count(spec);
    const std::size_t chunk_count = estimate_chunk_count(spec);
    // Arrays that grow by doubling: nodes, chunks, and a location, a change flag and a change entry for each box.
    std::size_t bytes = get_box_store_bytes<T>(std::bit_ceil(node_count) * 5 / 4, std::bit_ceil(chunk_count)) +
                        std::bit_ceil(box_count) * (sizeof(detail::box_location) + 1 + sizeof(std::uint32_t)) +
                        box_count * sizeof(box_handle);

    // A packed copy has 1/8 of spare rows, and about one node for each 12 boxes.
    constexpr std::size_t row_bytes = sizeof(box<T>) + sizeof(std::uint32_t);
    const std::size_t packed_bytes = box_count * row_bytes * 3 / 2;
    bytes += packed_bytes + std::bit_ceil(chunk_count) * sizeof(std::uint32_t);
    // One batch may gather all boxes, if they share a cell.
    if (node_count * 128 < box_count) bytes += packed_bytes;
    if (search.has_resting_boxes) {
        // A second packed copy, the candidate lists, and the cached pairs as slots and as ids, up to the
        // limit that box_tree documents.
        const std::size_t cached_pair_count = std::min(search.pair_count, 8 * box_count + 4096);
        bytes += packed_bytes + 4 * box_count * row_bytes + 3 * cached_pair_count * sizeof(id_pair) +
                 node_count * sizeof(std::uint32_t);
    }
    return bytes;
}

template <class T>
std::size_t estimate_box_snapshot_bytes(const index_spec& spec, std::size_t pair_count) {
    const std::size_t pair_capacity = std::min(std::bit_ceil(pair_count), get_max_stored_pairs(spec.item_count));
    return get_box_store_bytes<T>(estimate_node_count(spec), estimate_chunk_count(spec)) +
           pair_capacity * sizeof(id_pair) + spec.item_count;
}

template std::size_t estimate_point_tree_bytes<float>(const index_spec&);
template std::size_t estimate_point_tree_bytes<double>(const index_spec&);
template std::size_t estimate_box_tree_bytes<float>(const index_spec&, const pair_search_spec&);
template std::size_t estimate_box_tree_bytes<double>(const index_spec&, const pair_search_spec&);
template std::size_t estimate_box_snapshot_bytes<float>(const index_spec&, std::size_t);
template std::size_t estimate_box_snapshot_bytes<double>(const index_spec&, std::size_t);

}  // namespace quadscope::scenes
