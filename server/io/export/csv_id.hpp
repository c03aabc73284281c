// Writes an id as a CSV field that a spreadsheet neither reformats nor evaluates as a formula.
#pragma once

#include <string>

#include "datasets/item_id.hpp"

namespace quadscope::io {

void append_csv_id(std::string& out, const datasets::id_view& id);

}  // namespace quadscope::io
