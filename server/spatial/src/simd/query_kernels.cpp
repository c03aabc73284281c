#include "simd/query_kernels.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/query_kernels.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include <hwy/cache_control.h>

#include "simd/dispatch.hpp"
#include "simd/distances-inl.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {
namespace {

/// contains(box, point) for a vector of points.
template <class T>
class box_test {
public:
    using area_type = box<T>;

    /// Gives each edge that is zero the sign with which a margin of zero is never negative.
    HWY_INLINE explicit box_test(const box<T>& area)
        : area_{-(0 - area.x0), -(0 - area.y0), area.x1 + 0, area.y1 + 0} {}

    /// Returns the mask_bits of the lanes in `valid_bits` that are inside.
    HWY_INLINE std::uint32_t test_lanes(const T* xs, const T* ys, std::uint32_t valid_bits) const {
        const tag<T> d;
        const auto x = hn::LoadU(d, xs), y = hn::LoadU(d, ys);
        // One comparison of the margins' signs is cheaper than four comparisons and their masks.
        const auto margins = hn::Or3(hn::Sub(x, hn::Set(d, area_.x0)), hn::Sub(hn::Set(d, area_.x1), x),
                                     hn::Or(hn::Sub(y, hn::Set(d, area_.y0)), hn::Sub(hn::Set(d, area_.y1), y)));
        const hn::RebindToSigned<tag<T>> bits;
        return mask_bits(bits, hn::Gt(hn::BitCast(bits, margins), hn::Set(bits, -1))) & valid_bits;
    }

private:
    box<T> area_;
};

/// Evaluates contains(area, point) for the lanes in `lane_bits`, and returns the bits of those inside.
template <class T>
[[gnu::cold]] HWY_NOINLINE std::uint32_t test_lanes_exactly(const circle<double>& area, const T* xs, const T* ys,
                                                            std::uint32_t lane_bits) {
    std::uint32_t inside_bits = 0;
    for (std::uint32_t lane = 0; lane_bits >> lane != 0; ++lane) {
        if ((lane_bits >> lane & 1U) != 0 && contains(area, point<T>{xs[lane], ys[lane]})) inside_bits |= 1U << lane;
    }
    return inside_bits;
}

/// contains(circle, point) for a vector of points.
template <class T>
class circle_test {
public:
    using area_type = circle<double>;

    HWY_INLINE explicit circle_test(const circle<double>& area)
        : area_(area), center_(area.center), thresholds_(area.radius) {
        if (HWY_LIKELY(rounded_target<T>::is_representable(area.center))) return;
        // Every point is then tested exactly.
        center_ = rounded_target<T>({0, 0});
        thresholds_.inner = -1;
        thresholds_.outer = std::numeric_limits<T>::infinity();
    }

    HWY_INLINE std::uint32_t test_lanes(const T* xs, const T* ys, std::uint32_t valid_bits) const {
        const tag<T> d;
        const auto distances = estimate_distances(xs, ys, center_);
        const std::uint32_t bits = mask_bits(d, hn::Le(distances, hn::Set(d, thresholds_.outer))) & valid_bits;
        if (HWY_LIKELY((bits & ~mask_bits(d, hn::Le(distances, hn::Set(d, thresholds_.inner)))) == 0)) return bits;
        return test_lanes_exactly(area_, xs, ys, bits);
    }

private:
    const circle<double>& area_;
    rounded_target<T> center_;
    radius_thresholds<T> thresholds_;
};

constexpr std::uint32_t block_size = max_lanes;

/// Slot ranges as blocks of block_size slots. One loop over all blocks has one mispredicted exit instead of one for
/// each range, and lets the cache misses of different ranges overlap.
struct block_list {
    static constexpr std::uint32_t capacity = max_listed_id_count / block_size;

    alignas(64) std::uint32_t first_slots[capacity];
    std::uint32_t slot_bits[capacity];  ///< Bit i is the slot `first_slots` + i.
};

/// Fills `blocks` from `ranges`, and calls `process(block_count)` whenever it is full and at the end, until that
/// returns false. Each block starts at a multiple of `alignment`.
template <class Process>
HWY_INLINE bool for_each_block_list(std::span<const slot_range> ranges, std::uint32_t alignment, block_list& blocks,
                                    Process process) {
    constexpr std::uint32_t max_added_count = 16, all_bits = (1U << block_size) - 1;
    const tag<std::uint32_t> d;
    const auto block_offsets = hn::Mul(hn::Iota(d, 0), hn::Set(d, block_size));
    std::uint32_t count = 0;
    for (slot_range range : ranges) {
        do {
            if (HWY_UNLIKELY(count + max_added_count > block_list::capacity) && !process(std::exchange(count, 0)))
                return false;
            const std::uint32_t first_slot = range.begin & ~(alignment - 1);
            const std::uint32_t last_offset = std::min(range.end - first_slot, max_added_count * block_size) - 1;
#pragma GCC unroll 4
            for (std::uint32_t i = 0; i < max_added_count; i += lane_count(d)) {
                hn::StoreU(hn::Add(block_offsets, hn::Set(d, first_slot + i * block_size)), d,
                           blocks.first_slots + count + i);
                hn::StoreU(hn::Set(d, all_bits), d, blocks.slot_bits + count + i);
            }
            blocks.slot_bits[count] = all_bits & all_bits << (range.begin - first_slot);
            count += last_offset / block_size + 1;
            blocks.slot_bits[count - 1] &= (2U << last_offset % block_size) - 1;
            range.begin = first_slot + last_offset + 1;
        } while (range.begin < range.end);
    }
    return process(count);
}

/// Returns the bits of `slot_bits` whose points pass `test`.
template <class T, class Test>
HWY_INLINE std::uint32_t test_block(const Test& test, const point_view<T>& points, std::size_t first_slot,
                                    std::uint32_t slot_bits) {
    std::uint32_t hit_bits = 0;
#pragma GCC unroll 4
    for (std::uint32_t i = 0; i < block_size; i += lane_count(tag<T>()))
        hit_bits |= test.test_lanes(points.xs + first_slot + i, points.ys + first_slot + i, slot_bits >> i) << i;
    return hit_bits;
}

template <class T, class Test>
bool list_hits(const point_view<T>& source, std::span<const slot_range> ranges, const typename Test::area_type& area,
               id_sink sink) {
    const tag<std::uint32_t> di;
    const point_view<T> points = source;
    const Test test(area);
    alignas(page_size) std::uint32_t hits[max_listed_id_count];
    block_list blocks;
    const auto list_block_hits = [&](std::uint32_t block_count) HWY_ATTR __attribute__((always_inline)) {
        // This loop only keeps the blocks with hits, because compressing ids in it would slow it down.
        struct hit_block {
            std::uint32_t first_slot, hit_bits;
        } hit_blocks[block_list::capacity];
        std::size_t kept_count = 0;
        for (std::size_t i = 0; i < block_count; ++i) {
            const std::uint32_t first_slot = blocks.first_slots[i];
            if (points.ids != nullptr) hwy::Prefetch(points.ids + first_slot);
            const std::uint32_t hit_bits = test_block(test, points, first_slot, blocks.slot_bits[i]);
            hit_blocks[kept_count] = {first_slot, hit_bits};
            kept_count += hit_bits == 0 ? 0 : 1;
        }
        std::size_t found = 0;
        for (const hit_block& block : std::span(hit_blocks, kept_count)) {
#pragma GCC unroll 4
            for (std::uint32_t i = 0; i < block_size; i += lane_count(di)) {
                const std::uint32_t slot = block.first_slot + i,
                                    bits = block.hit_bits >> i & ((1U << lane_count(di)) - 1);
                const auto ids = points.ids == nullptr ? hn::Add(hn::Iota(di, 0), hn::Set(di, slot))
                                                       : hn::LoadU(di, points.ids + slot);
                hn::StoreU(compress_ids_by_bits(di, ids, bits), di, hits + found);
                found += std::popcount(bits);
            }
        }
        return found == 0 || sink({hits, found});
    };
    return for_each_block_list(ranges, lane_count(tag<T>()), blocks, list_block_hits);
}

template <class T, class Test>
std::size_t count_hits(const point_view<T>& source, std::span<const slot_range> ranges,
                       const typename Test::area_type& area) {
    const point_view<T> points = source;
    const Test test(area);
    std::size_t found = 0;
    block_list blocks;
    for_each_block_list(
        ranges, lane_count(tag<T>()), blocks, [&](std::uint32_t block_count) HWY_ATTR __attribute__((always_inline)) {
            for (std::size_t i = 0; i < block_count; ++i)
                found += std::popcount(test_block(test, points, blocks.first_slots[i], blocks.slot_bits[i]));
            return true;
        });
    return found;
}

template <class T>
constexpr query_kernels<T> kernels{list_hits<T, box_test<T>>, list_hits<T, circle_test<T>>, count_hits<T, box_test<T>>,
                                   count_hits<T, circle_test<T>>};

const kernel_tables<query_kernels>* get_query_tables() {
    static constexpr std::tuple tables{kernels<float>, kernels<double>};
    return &tables;
}

}  // namespace
}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadscope::detail {
QUADSCOPE_DISPATCH(query_kernels, get_query_tables)
}  // namespace quadscope::detail
#endif
