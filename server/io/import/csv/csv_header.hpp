#pragma once

#include <string_view>

#include "io/import/parse_error.hpp"

namespace quadscope::io {

struct csv_header {
    char separator = ',';
    table_preview preview;
    std::size_t end = 0;          ///< The offset at which the data starts.
    bool has_data_above = false;  ///< Whether a row that was skipped as a title contains numbers.
};

/// Detects the separator and the header row. If no row names position columns, returns the most likely header, so that
/// the error can list its columns. Throws request_error if there is no candidate.
csv_header find_header(std::string_view text, const read_options& options);

}  // namespace quadscope::io
