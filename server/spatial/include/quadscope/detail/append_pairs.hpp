#pragma once

#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include <quadscope/box_index.hpp>

namespace quadscope::detail {

/// vector::insert copies one pair at a time, because the assignment operator of std::pair is not trivial.
inline void append_pairs(std::vector<id_pair>& pairs, std::span<const id_pair> batch) {
    static_assert(std::is_trivially_copy_constructible_v<id_pair> && std::is_trivially_destructible_v<id_pair>);
    if (batch.empty()) return;
    const std::size_t offset = pairs.size();
    pairs.resize(offset + batch.size());
    // NOLINTNEXTLINE(bugprone-undefined-memory-manipulation): the static_assert has the properties that matter.
    std::memcpy(static_cast<void*>(pairs.data() + offset), batch.data(), batch.size_bytes());
}

}  // namespace quadscope::detail
