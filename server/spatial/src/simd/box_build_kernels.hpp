#pragma once

#include <optional>
#include <span>

#include <quadscope/detail/box_chunks.hpp>

namespace quadscope::detail {

/// The 2^levels x 2^levels descendants of a node, as an approximate linear map from a centre to a column and a row.
template <class T>
struct descendant_grid {
    point<T> split;  ///< The node's split point, which is the grid's centre.
    T scale;         ///< Cells for each unit of length.
    T tolerance;     ///< An upper bound on the error of a mapped coordinate, in cells.
    T max_half_extent;
    unsigned levels;
};

template <class T>
struct list_extent {
    box<T> bounds;
    T max_half_extent;
};

/// The kernels of the bulk loader.
template <class T>
struct box_build_kernels {
    /// Returns the bounds of the centres, or nullopt unless all boxes are valid.
    std::optional<box<T>> (*compute_center_bounds)(std::span<const box<T>> boxes);
    /// Writes row * 2^levels + column for each box. Writes `null_index` instead if the box is too large for a cell, or
    /// its centre is within the tolerance of a cell's edge.
    void (*locate_boxes)(std::span<const box<T>> boxes, const descendant_grid<T>& grid, std::uint32_t* cells);
    list_extent<T> (*compute_list_extent)(const box_chunks<T>& chunks, const box_list& list);

    static const box_build_kernels& get_best_table();
};

}  // namespace quadscope::detail
