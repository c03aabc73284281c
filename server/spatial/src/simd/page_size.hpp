#pragma once

#include <cstddef>

namespace quadscope::detail {

/// A vector store across a page boundary is many times slower, so arrays that take unaligned ones lie within a page.
inline constexpr std::size_t page_size = 4096;

}  // namespace quadscope::detail
