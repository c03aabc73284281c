#pragma once

#include <array>
#include <cstdint>

#include <quadscope/detail/grid_layout.hpp>
#include <quadscope/detail/lattice.hpp>
#include <quadscope/detail/point_store.hpp>

namespace quadscope::detail {

using quadrant_counts = std::array<std::uint32_t, 4>;

/// The inner loops of a build. None reads or writes outside the slots that it is given, so threads may work on
/// adjacent ranges. Every instruction set gives the same result.
template <class T>
struct build_kernels {
    /// Returns the bounding box of the points. If any coordinate is not finite, an edge is not finite.
    box<T> (*bounds)(const point_view<T>& from, slot_range range);
    quadrant_counts (*count)(const point_view<T>& from, slot_range range, point<T> split);
    /// Moves the points of quadrant i, in their order, to the `counts[i]` slots from `starts[i]` on.
    void (*partition)(const point_view<T>& from, slot_range range, point<T> split, const point_columns<T>& to,
                      const quadrant_counts& starts, const quadrant_counts& counts);
    void (*copy)(const point_view<T>& from, slot_range range, const point_columns<T>& to);
    /// The first pass of a counting sort over a lattice of at most 8 levels: adds each cell's points to `counts`.
    /// `fits_cache` says whether all points of the sort fit in the cache, and affects only prefetching.
    void (*histogram)(const point_view<T>& from, slot_range range, const lattice<T>& cells, const point_columns<T>& to,
                      bool fits_cache, std::uint32_t* counts);
    /// The second pass: moves each point, in order, to its cell's entry of `cursors`, and increments that entry.
    void (*scatter)(const point_view<T>& from, slot_range range, const lattice<T>& cells, const point_columns<T>& to,
                    bool fits_cache, std::uint32_t* cursors);
    /// Writes the Morton key of each point's grid cell to keys[slot].
    void (*compute_grid_keys)(const point_view<T>& from, slot_range range, const grid_axis<T>& columns,
                              const grid_axis<T>& rows, std::uint32_t* keys);
    /// Writes row * `row_stride` + column for each of the first `count` points to `keys`.
    void (*compute_row_major_keys)(const point_view<T>& from, std::uint32_t count, const grid_axis<T>& columns,
                                   const grid_axis<T>& rows, std::uint32_t row_stride, std::uint32_t* keys);

    /// Returns the kernels for the best instruction set that this processor supports.
    static const build_kernels& get_best_table();
};

}  // namespace quadscope::detail
