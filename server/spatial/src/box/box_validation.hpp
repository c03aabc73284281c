// Validation of the arguments of box_index and box_tree.
#pragma once

#include <cmath>
#include <string_view>

#include <quadscope/box_types.hpp>

namespace quadscope::detail {

/// Each box may occupy a chunk of its own, and storage indices must fit 32 bits.
inline constexpr std::size_t max_box_count = std::size_t{1} << 28U;

template <class T>
inline bool is_valid_box(const box<T>& b) {
    constexpr T max_value = std::numeric_limits<T>::max();
    return b.x0 <= b.x1 && b.y0 <= b.y1 && std::min(b.x0, b.y0) >= -max_value && std::max(b.x1, b.y1) <= max_value;
}

[[noreturn]] void throw_invalid_box(std::string_view name, const box<double>& bounds);
[[noreturn]] void throw_invalid_cast(const swept_box<double>& shape);
[[noreturn]] void throw_stale_handle(std::uint32_t slot, std::uint32_t serial);
[[noreturn]] void throw_too_many_boxes(std::size_t count);

template <class T>
inline void validate_box(const box<T>& bounds) {
    if (!is_valid_box(bounds)) throw_invalid_box("a box", to_double(bounds));
}

inline void validate_cast(const swept_box<double>& shape) {
    if (!is_valid_box(shape.bounds) || !std::isfinite(shape.direction.x) || !std::isfinite(shape.direction.y) ||
        std::isnan(shape.max_t))
        throw_invalid_cast(shape);
}

}  // namespace quadscope::detail
