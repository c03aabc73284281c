#pragma once

#include <string>

#include "queries/queryable.hpp"

namespace quadscope::io {

/// Returns the text of `leaves.geojson`. With a `query`, each leaf says whether the query opens it. Throws
/// request_error if the tree has too many leaves.
std::string export_leaves_geojson(const queries::queryable& items,
                                  const std::optional<queries::evaluated_query>& query);

}  // namespace quadscope::io
