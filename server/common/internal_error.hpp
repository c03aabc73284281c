// Internal failures, such as a failed allocation, as opposed to client errors.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

namespace quadscope::common {

/// Logs and counts the failure of `operation`, and returns the error message.
std::string report_internal_error(std::string_view operation, const std::exception& error);

std::uint64_t get_internal_error_count();

}  // namespace quadscope::common
