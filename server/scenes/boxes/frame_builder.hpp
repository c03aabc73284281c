#pragma once

#include "protocol/frames/boxes_frame.hpp"
#include "queries/evaluated_query.hpp"
#include "scenes/boxes/indexed_boxes.hpp"
#include "scenes/view_key.hpp"

namespace quadscope::scenes::boxes {

/// Above this count, a frame has a density grid instead of individual boxes.
inline constexpr std::size_t max_boxes_per_frame = 12000;

/// Adds the pair statistics, the cells, and the boxes or their density to `base_frame`, which comes from
/// `planar_state::start_frame`.
template <class T>
protocol::boxes_frame build_frame(const indexed_boxes<T>& boxes, protocol::points_frame&& base_frame,
                                  const std::optional<queries::evaluated_query>& query, const view_key& key);

}  // namespace quadscope::scenes::boxes
