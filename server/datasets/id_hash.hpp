#pragma once

#include <cstdint>
#include <string_view>

namespace quadscope::datasets {

/// Uses a random secret for each process, which prevents hash flooding with chosen ids.
std::uint32_t id_hash(std::string_view bytes);

}  // namespace quadscope::datasets
