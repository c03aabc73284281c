#pragma once

#include <cstdint>
#include <optional>

#include <quadscope/geometry.hpp>

namespace quadscope {

inline constexpr unsigned max_depth_limit = 64;

template <class T>
struct point_options {
    /// The root cell; without one, a square around the points of each build. Points outside it are kept and found.
    std::optional<box<T>> world;
    std::uint32_t capacity = 96;  ///< A cell with more points than this splits. At least 1.
    unsigned max_depth = 48;      ///< A cell of this depth never splits. At most max_depth_limit.
    unsigned threads = 1;         ///< Maximum threads of a build. At least 1. No result depends on it.
};

}  // namespace quadscope
