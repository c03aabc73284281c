#pragma once

#include <string>

#include "tuner/result.hpp"

namespace quadscope::tuner {

/// Formats the summary, table, plot, verdict and C++ declaration for a terminal. `unit` is appended to the query size.
std::string format_text_report(const result& results, std::string_view unit);

}  // namespace quadscope::tuner
