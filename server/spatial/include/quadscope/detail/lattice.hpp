#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include <quadscope/geometry.hpp>

namespace quadscope::detail {

/// The 4^levels descendants of a cell, for which a point's descendant can be computed without rounding error: its
/// column is floor(x * scale.x) - first.x, clamped, and its row is computed in the same way.
template <class T>
struct lattice {
    point<T> scale{1, 1};  ///< Powers of two.
    point<T> first{0, 0};  ///< Integers.
    unsigned levels = 0;

    /// Returns the column and the row. Their bits, from bit `levels` - 1 down, are the path to the descendant.
    [[nodiscard]] point<std::uint32_t> locate(point<T> p) const {
        return {compute_index(p.x * scale.x, first.x), compute_index(p.y * scale.y, first.y)};
    }

    [[nodiscard]] std::uint32_t cell_count() const { return 1U << 2 * levels; }

    /// Returns nullopt unless the sides of `cell` are powers of two and its edges are multiples of a descendant's side.
    static std::optional<lattice> try_create(const box<T>& cell, unsigned levels) {
        const auto count = static_cast<T>(1U << levels);
        const point<T> scale{count / (cell.x1 - cell.x0), count / (cell.y1 - cell.y0)};
        if (!is_exact(cell.x0, cell.x1, scale.x, count) || !is_exact(cell.y0, cell.y1, scale.y, count)) return {};
        return lattice{scale, {cell.x0 * scale.x, cell.y0 * scale.y}, levels};
    }

private:
    [[nodiscard]] std::uint32_t compute_index(T scaled, T low) const {
        const T clamped = std::min(std::max(scaled, low), low + static_cast<T>((1 << levels) - 1));
        const auto truncated = static_cast<std::int64_t>(clamped);
        return static_cast<std::uint32_t>(truncated - (clamped < static_cast<T>(truncated)) -
                                          static_cast<std::int64_t>(low));
    }

    static bool is_exact(T low, T high, T scale, T count) {
        using limits = std::numeric_limits<T>;
        int exponent = 0;
        const T first = low * scale;
        // With a scale below 1, a tiny negative coordinate would underflow to the other side of zero.
        return std::frexp(scale, &exponent) == T{0.5} && (scale >= 1 || low >= 0) &&
               scale < limits::epsilon() / limits::min() && std::abs(first) + count <= 2 / limits::epsilon() &&
               std::floor(first) == first && first / scale == low && (first + count) / scale == high;
    }
};

/// Returns a square that contains `bounds` and, except at extreme magnitudes, has a lattice of 3 or more levels.
template <class T>
box<T> compute_enclosing_square(const box<T>& bounds) {
    const T width = std::max(bounds.x1 - bounds.x0, bounds.y1 - bounds.y0);
    if (!(width < std::numeric_limits<T>::max() / 8)) return bounds;
    T side = width > 0 ? std::ldexp(T{1}, std::ilogb(width)) : 1;
    for (int attempt = 0; attempt < 3; ++attempt, side *= 2) {
        const T step = side / 8;
        const point<T> low{std::floor(bounds.x0 / step) * step, std::floor(bounds.y0 / step) * step};
        const box<T> square{low.x, low.y, low.x + side, low.y + side};
        if (contains(square, bounds) && std::isfinite(square.x1 + square.y1)) return square;
    }
    return bounds;
}

}  // namespace quadscope::detail
