#pragma once

#include "protocol/rpc/json_writer.hpp"
#include "queries/index_view.hpp"
#include "queries/query_shape.hpp"

namespace quadscope::queries {

/// Writes the members of `query.explain` after `tick`, with at most `limit` steps. Throws request_error.
void write_explanation(protocol::json_writer& writer, const index_view& tree, const query_shape& shape,
                       std::size_t limit);

}  // namespace quadscope::queries
