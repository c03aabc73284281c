#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace quadscope::scenes::rocks {

using vector3 = std::array<float, 3>;

/// The maximum SIMD lane count of a kernel. Every column's length is a multiple of it.
inline constexpr std::size_t column_alignment = 16;

/// One value for each vertex, padded with the last value to a multiple of `column_alignment`, so kernels need no
/// remainder loop.
using column = std::vector<float>;

/// Three numbers for each vertex: x, y and z, or red, green and blue.
using vectors = std::array<column, 3>;

inline vectors make_vectors(std::size_t length) {
    return {column(length), column(length), column(length)};
}

}  // namespace quadscope::scenes::rocks
