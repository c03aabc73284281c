#include "common/internal_error.hpp"

#include <spdlog/spdlog.h>

#include <atomic>
#include <format>

namespace quadscope::common {
namespace {

std::atomic<std::uint64_t> internal_error_count = 0;

}  // namespace

std::string report_internal_error(std::string_view operation, const std::exception& error) {
    ++internal_error_count;
    std::string cause = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
    spdlog::error(std::format("{} failed: {}", operation, cause));
    return cause;
}

std::uint64_t get_internal_error_count() {
    return internal_error_count;
}

}  // namespace quadscope::common
