#include "simd/pair_kernels.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/pair_kernels.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "simd/dispatch.hpp"
#include "simd/distances-inl.hpp"
#include "simd/lanes-inl.hpp"
#include "simd/page_size.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {
namespace {

/// The result of testing one source against one vector of points.
struct vector_hits {
    std::uint16_t source, first_point;
    std::uint16_t outer_bits, inner_bits;  ///< The lanes within each of the thresholds.
};
static_assert(max_pair_block_size <= 1U << 15U);

/// Appends `count` pairs to `output`, each with the smaller id first.
HWY_NOINLINE void append_id_columns(const std::uint32_t* first_ids, const std::uint32_t* second_ids, std::size_t count,
                                    pair_output& output) {
    static_assert(sizeof(id_pair) == 2 * sizeof(std::uint32_t));
    const tag<std::uint32_t> d;
    const std::size_t required_size = output.pair_count + count + max_lanes;
    if (output.pairs.size() < required_size) output.pairs.resize(required_size);
    auto* const target = reinterpret_cast<std::uint32_t*>(output.pairs.data() + output.pair_count);
    for (std::size_t i = 0; i < count; i += lane_count(d)) {
        const auto first = hn::Load(d, first_ids + i), second = hn::Load(d, second_ids + i);
        hn::StoreInterleaved2(hn::Min(first, second), hn::Max(first, second), d, target + 2 * i);
    }
    output.pair_count += count;
}

/// Returns the bits of `hits.outer_bits` that are pairs.
[[gnu::cold]] HWY_NOINLINE std::uint32_t test_hits_exactly(const vector_hits& hits, const local_point_view& sorted,
                                                           const local_point_view& sources, slot_pair_test is_pair) {
    std::uint32_t pair_bits = hits.outer_bits;
    for (std::uint32_t uncertain = hits.outer_bits & ~hits.inner_bits; uncertain != 0; uncertain &= uncertain - 1) {
        const int lane = std::countr_zero(uncertain);
        if (!is_pair({sources.slots[hits.source], sorted.slots[hits.first_point + lane]})) pair_bits ^= 1U << lane;
    }
    return pair_bits;
}

/// Turns hits into pairs. As a pass of its own, it halves the chain of dependent instructions for each vector.
HWY_NOINLINE void write_pairs(std::span<const vector_hits> all_hits, const local_point_view& sorted,
                              const local_point_view& sources, slot_pair_test is_pair, pair_output& output) {
    constexpr std::size_t column_size = page_size / sizeof(std::uint32_t) / 2;
    const tag<std::uint32_t> di;
    const std::uint32_t *const point_ids = sorted.points.ids, *const source_ids = sources.points.ids;
    alignas(page_size) std::uint32_t columns[2][column_size];
    std::size_t count = 0;
    for (const vector_hits& hits : all_hits) {
        std::uint32_t bits = hits.outer_bits;
        if (HWY_UNLIKELY((bits & ~hits.inner_bits) != 0)) bits = test_hits_exactly(hits, sorted, sources, is_pair);
        hn::StoreU(hn::Set(di, source_ids[hits.source]), di, columns[0] + count);
        hn::StoreU(compress_ids_by_bits(di, hn::LoadU(di, point_ids + hits.first_point), bits), di, columns[1] + count);
        count += std::popcount(bits);
        if (HWY_UNLIKELY(count + max_lanes > column_size))
            append_id_columns(columns[0], columns[1], std::exchange(count, 0), output);
    }
    append_id_columns(columns[0], columns[1], count, output);
}

/// An inner source is tested against the later points within reach in its own row, and those within reach in the next
/// row. An outer source is tested against three rows.
template <bool IsInner>
void find_pairs(const cell_rows& rows_argument, const local_point_view& sources_argument, slot_pair_test is_pair,
                pair_output& output) {
    constexpr std::uint32_t lanes = hn::MaxLanes(tag<float>()), row_vector_count = std::clamp(16 / lanes, 1U, 3U);
    constexpr std::size_t flush_count = 512;
    constexpr std::ptrdiff_t reach = cell_rows::column_reach;
    const tag<float> d;
    // Copies, since the compiler must assume that a store changes whatever a reference points to.
    const cell_rows rows = rows_argument;
    const local_point_view sources = sources_argument;
    const auto inner = hn::Set(d, rows.inner_threshold), outer = hn::Set(d, rows.outer_threshold);
    vector_hits all_hits[flush_count + max_pair_block_size / lanes + 3 * row_vector_count];
    vector_hits* next_hits = all_hits;
    for (std::uint32_t source = 0; source < sources.count; ++source) {
        const point<float> center = sources.points.at(source);
        const auto test_vector = [&](std::size_t first, std::uint32_t valid_bits) HWY_ATTR
            __attribute__((always_inline)) {
                const auto distances =
                    estimate_distances(rows.sorted.points.xs + first, rows.sorted.points.ys + first, center);
                const std::uint32_t outer_bits = mask_bits(d, hn::Le(distances, outer)) & valid_bits;
                next_hits->source = source, next_hits->first_point = first;
                next_hits->outer_bits = outer_bits, next_hits->inner_bits = mask_bits(d, hn::Le(distances, inner));
                next_hits += outer_bits == 0 ? 0 : 1;
            };
        // The last `fixed_count` vectors are tested even if they are empty, which costs less than a mispredicted
        // branch.
        const auto test_range = [&](std::uint32_t begin, std::uint32_t end, std::uint32_t fixed_count) HWY_ATTR
            __attribute__((always_inline)) {
                for (; HWY_UNLIKELY(end - begin > fixed_count * lanes); begin += fixed_count * lanes) {
#pragma GCC unroll 4
                    for (std::uint32_t i = 0; i < fixed_count; ++i) test_vector(std::size_t{begin} + i * lanes, ~0U);
                }
                const std::uint32_t valid_bits = (1U << (end - begin)) - 1;
#pragma GCC unroll 4
                for (std::uint32_t i = 0; i < fixed_count; ++i)
                    test_vector(std::size_t{begin} + i * lanes, valid_bits >> i * lanes);
            };
        const std::uint32_t* const own = rows.starts + sources.keys[source];
        if constexpr (IsInner) {
            test_range(source + 1, own[reach + 1], (row_vector_count + 1) / 2);
        } else {
            for (const std::uint32_t* row : {own - rows.row_stride, own})
                test_range(row[-reach], row[reach + 1], row_vector_count);
        }
        const std::uint32_t* const below = own + rows.row_stride;
        test_range(below[-reach], below[reach + 1], row_vector_count);
        if (HWY_UNLIKELY(next_hits >= all_hits + flush_count))
            write_pairs({all_hits, std::exchange(next_hits, all_hits)}, rows_argument.sorted, sources_argument, is_pair,
                        output);
    }
    write_pairs({all_hits, next_hits}, rows_argument.sorted, sources_argument, is_pair, output);
}

template <class T>
void convert_to_local(const T* values, std::uint32_t count, T origin, T scale, float* local_values) {
    const tag<T> d;
    const hn::Rebind<float, tag<T>> narrow;
    for (std::uint32_t i = 0; i < count; i += lane_count(d)) {
        const auto scaled = hn::Mul(hn::Sub(hn::LoadU(d, values + i), hn::Set(d, origin)), hn::Set(d, scale));
        if constexpr (std::is_same_v<T, float>) {
            hn::StoreU(scaled, narrow, local_values + i);
        } else {
            hn::StoreU(hn::DemoteTo(narrow, scaled), narrow, local_values + i);
        }
    }
}

template <class T>
constexpr pair_kernels<T> kernels{convert_to_local<T>, find_pairs<true>, find_pairs<false>};

const kernel_tables<pair_kernels>* get_pair_tables() {
    static constexpr std::tuple tables{kernels<float>, kernels<double>};
    return &tables;
}

}  // namespace
}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadscope::detail {
QUADSCOPE_DISPATCH(pair_kernels, get_pair_tables)
}  // namespace quadscope::detail
#endif
