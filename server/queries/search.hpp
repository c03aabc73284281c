// What the protocol adds to the library's searches: a limit, and ties in the order of the ids.
#pragma once

#include "queries/index_view.hpp"
#include "queries/query_shape.hpp"

namespace quadscope::queries {

region make_region(const index_view& tree, const area_shape& area);

/// The first `limit` of the area's `found` hits.
std::vector<std::uint32_t> list_hits(const index_view& tree, const area_shape& area, std::size_t found,
                                     std::size_t limit);

/// Nearest first, and the smaller id first at equal distance.
std::vector<nearest_item> find_nearest(const index_view& tree, const nearest_query& query);

}  // namespace quadscope::queries
