#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace quadscope::fuzz {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
    return {reinterpret_cast<const char*>(data), size};
}

/// Removes the text up to and including the first `separator` from `remaining`, and returns it without the separator.
inline std::string_view take_until(std::string_view& remaining, char separator) {
    const auto front = remaining.substr(0, remaining.find(separator));
    remaining.remove_prefix(std::min(front.size() + 1, remaining.size()));
    return front;
}

}  // namespace quadscope::fuzz
