#pragma once

#include <optional>
#include <string_view>

namespace quadscope::io {

/// Parses an ISO 8601 calendar date, with or without a time, to seconds since 1970. The default offset is UTC.
std::optional<double> parse_iso_time(std::string_view text);

}  // namespace quadscope::io
