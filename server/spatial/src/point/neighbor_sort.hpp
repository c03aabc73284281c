#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "simd/nearest_kernels.hpp"

namespace quadscope::detail {

/// The bits of one digit of sort_neighbors. Two digits give many more keys than `count`.
constexpr unsigned get_digit_bit_count(std::size_t count) {
    return std::min(static_cast<unsigned>(std::bit_width(count) + 8) / 2, 16U);
}

/// The 32-bit words of scratch space that sort_neighbors needs for up to `count` neighbors.
constexpr std::size_t get_sort_scratch_size(std::size_t count) {
    return 2 * count + (std::size_t{2} << get_digit_bit_count(count));
}

/// Sorts `unsorted`, whose squared distances lie in [`low`, `high`], into `sorted`. A radix sort orders the leading
/// bits of the distances, which are about their logarithm, and an insertion sort orders those with equal keys.
inline void sort_neighbors(std::span<const neighbor> unsorted, double low, double high, neighbor* sorted,
                           std::uint32_t* scratch) {
    constexpr std::size_t max_moves_per_neighbor = 8;
    const std::size_t count = unsorted.size();
    const unsigned digit_bits = get_digit_bit_count(count), digit_mask = (1U << digit_bits) - 1;
    const auto min_bits = std::bit_cast<std::uint64_t>(std::min(std::max(low, high * 0x1p-30), high));
    const int shift =
        std::max(static_cast<int>(std::bit_width(std::bit_cast<std::uint64_t>(high) - min_bits) - 2 * digit_bits), 0);
    std::uint32_t *const keys = scratch, *const order = keys + count, *const cursors = order + count;

    // The cursors of the low and the high digit are interleaved.
    std::fill_n(cursors, 2U << digit_bits, 0);
    for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t key = keys[i] =
            (std::max(std::bit_cast<std::uint64_t>(unsorted[i].squared_distance), min_bits) - min_bits) >> shift;
        ++cursors[std::size_t{2} * (key & digit_mask)];
        ++cursors[std::size_t{2} * (key >> digit_bits) + 1];
    }
    std::uint32_t low_start = 0, high_start = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 2U << digit_bits; i += 2) {
        low_start += std::exchange(cursors[i], std::uint32_t{low_start});
        high_start += std::exchange(cursors[i + 1], std::uint32_t{high_start});
    }
    for (std::uint32_t i = 0; i < count; ++i) order[cursors[std::size_t{2} * (keys[i] & digit_mask)]++] = i;
    for (const std::uint32_t i : std::span(order, count))
        sorted[cursors[std::size_t{2} * (keys[i] >> digit_bits) + 1]++] = unsorted[i];

    std::size_t move_count = 0;
    for (std::size_t i = 1; i < count; ++i) {
        if (sorted[i - 1].squared_distance < sorted[i].squared_distance) continue;
        const neighbor inserted = sorted[i];
        std::size_t j = i;
        for (; j > 0 && is_nearer(inserted, sorted[j - 1]); --j) sorted[j] = sorted[j - 1];
        sorted[j] = inserted;
        move_count += i - j;
        if (move_count > max_moves_per_neighbor * count) return std::sort(sorted, sorted + count, is_nearer);
    }
}

}  // namespace quadscope::detail
