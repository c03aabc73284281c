#pragma once

#include "protocol/frames/points_frame.hpp"
#include "queries/evaluated_query.hpp"
#include "scenes/points/any_index.hpp"
#include "scenes/view_key.hpp"

namespace quadscope::scenes::points {

/// Above this count, individual points obscure the cells and take more bytes than a density grid.
inline constexpr std::size_t max_points_per_frame = 25000;

/// Adds the cells, and the points or their density, to `frame`. The size is bounded by the viewport, not by the point
/// count.
void build_frame(protocol::points_frame& frame, const any_index& index,
                 const std::optional<queries::evaluated_query>& query, const view_key& key);
void build_frame(protocol::points_frame& frame, const point_tree<double>& index,
                 const std::optional<queries::evaluated_query>& query, const view_key& key);

}  // namespace quadscope::scenes::points
