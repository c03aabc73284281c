#pragma once

#include <string>

#include "queries/queryable.hpp"

namespace quadscope::io {

/// Returns the text of `hits.csv`. Throws request_error if `query` has more hits than a spreadsheet has rows.
std::string export_hits_csv(const queries::queryable& items, const queries::evaluated_query& query);

}  // namespace quadscope::io
