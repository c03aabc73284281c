// The rules for text in a CSV cell that the reader and the export share, so that exported ids load unchanged.
#pragma once

#include <string_view>

namespace quadscope::io {

/// Whether a last row that starts with `text` is a spreadsheet's totals row.
bool is_totals_label(std::string_view text);

/// Whether the id `text` is written with an apostrophe before it, because a spreadsheet or the reader would otherwise
/// evaluate or change it.
bool needs_apostrophe(std::string_view text);

/// Whether the cell `text` is an id with such an apostrophe. The name `'s-Hertogenbosch` is not.
inline bool is_escaped_id(std::string_view text) {
    return text.starts_with('\'') && needs_apostrophe(text.substr(1));
}

}  // namespace quadscope::io
