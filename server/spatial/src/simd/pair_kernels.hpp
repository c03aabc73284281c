#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <quadscope/detail/callback_ref.hpp>
#include <quadscope/detail/point_store.hpp>
#include <quadscope/query_types.hpp>

namespace quadscope::detail {

inline constexpr std::uint32_t max_pair_block_size = 4096;

/// Points in the local coordinates of a block. Those are floats for either coordinate type, so they only give
/// estimates.
struct local_point_view {
    point_view<float> points;
    const std::uint32_t* slots;  ///< Each point's slot in the index.
    const std::uint32_t* keys;   ///< Each point's cell.
    std::uint32_t count;
};

/// A block's points, sorted by row and then by column. The points within the radius of a point are at most one row and
/// `column_reach` columns away from it, and the occupied cells are surrounded by that many empty ones.
struct cell_rows {
    static constexpr std::uint32_t column_reach = 2;

    local_point_view sorted;      ///< Readable for point_store::padding entries past the last point.
    const std::uint32_t* starts;  ///< The first point of each cell, by key.
    std::uint32_t row_stride;     ///< The difference between the keys of vertically adjacent cells.
    /// The radius_thresholds in local coordinates, widened by the rounding error of those.
    float inner_threshold, outer_threshold;
};

struct pair_output {
    std::vector<id_pair>& pairs;
    std::size_t pair_count = 0;  ///< The entries of `pairs` from this index on are stale, and are overwritten.
};

/// Tests exactly whether the points in two slots of the index are within the radius.
using slot_pair_test = callback_ref<id_pair>;

/// The inner loops of find_pairs_within.
template <class T>
struct pair_kernels {
    /// Writes (value - `origin`) * `scale` for each of `count` values, which must be readable up to a whole vector.
    void (*convert_to_local)(const T* values, std::uint32_t count, T origin, T scale, float* local_values);
    /// Writes the pairs among the points of `rows`. `sources` must be `rows.sorted`.
    void (*find_inner_pairs)(const cell_rows& rows, const local_point_view& sources, slot_pair_test is_pair,
                             pair_output& output);
    /// Writes the pairs of a point of `rows` and one of at most max_pair_block_size `sources`, which must be other
    /// points.
    void (*find_outer_pairs)(const cell_rows& rows, const local_point_view& sources, slot_pair_test is_pair,
                             pair_output& output);

    /// Returns the kernels for the best instruction set that this processor supports.
    static const pair_kernels& get_best_table();
};

}  // namespace quadscope::detail
