// Helpers for all kernels. Highway includes this file once for each instruction set, hence the toggling guard.
#if defined(QUADSCOPE_SIMD_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef QUADSCOPE_SIMD_LANES_INL
#undef QUADSCOPE_SIMD_LANES_INL
#else
#define QUADSCOPE_SIMD_LANES_INL
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <hwy/highway.h>

#include <quadscope/detail/point_store.hpp>

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t max_lanes = 16;

/// Whether partial loads and stores are as cheap as whole ones, and never touch the other lanes' memory.
inline constexpr bool has_cheap_masks = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;

template <class T>
using tag = hn::CappedTag<T, max_lanes>;

/// One id for each lane of `D`.
template <class D>
using id_tag = hn::Rebind<std::uint32_t, D>;

template <class D>
HWY_INLINE std::uint32_t lane_count(D d) {
    return static_cast<std::uint32_t>(hn::Lanes(d));
}

inline constexpr std::uint32_t max_step = 2 * max_lanes;  ///< The slots in a pair of vectors.

/// Calls `callback(slot, first_valid, second_valid)` for pairs of aligned vectors that cover the ranges, until it
/// returns false. A vector with no valid lane costs less than a mispredicted end of the loop.
template <class D, class Callback>
HWY_INLINE bool for_each_vector_pair(D d, std::span<const slot_range> ranges, Callback callback) {
    const hn::RebindToUnsigned<D> counter;
    const std::uint32_t lanes = lane_count(d);
    for (const slot_range range : ranges) {
        std::uint32_t slot = range.begin & ~(lanes - 1);
        const auto size = hn::Set(counter, range.size());
        auto offsets = hn::Sub(hn::Iota(counter, 0), hn::Set(counter, range.begin - slot));
        do {
            const auto next = hn::Add(offsets, hn::Set(counter, lanes));
            if (!callback(slot, hn::RebindMask(d, hn::Lt(offsets, size)), hn::RebindMask(d, hn::Lt(next, size)))) {
                return false;
            }
            slot += 2 * lanes;
            offsets = hn::Add(next, hn::Set(counter, lanes));
        } while (slot < range.end);
    }
    return true;
}

/// Bit i is lane i.
template <class D>
HWY_INLINE std::uint64_t mask_bits(D d, hn::Mask<D> mask) {
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(d, mask, bytes);
    return bytes[0] | std::uint64_t{bytes[1]} << 8U;
}

/// For each mask of `Lanes` bits, where the 32-bit words of a compressed vector come from.
template <std::size_t Lanes, std::size_t Words>
alignas(64) inline constexpr auto compress_orders = [] {
    std::array<std::array<std::int32_t, Words>, std::size_t{1} << Lanes> orders{};
    for (std::size_t mask = 0; mask < orders.size(); ++mask) {
        for (std::size_t word = 0, filled = 0; word < Words; ++word) {
            if ((mask >> word * Lanes / Words & 1U) != 0) orders[mask][filled++] = static_cast<std::int32_t>(word);
        }
    }
    return orders;
}();

/// Moves the selected lanes to the front. The other lanes are unspecified.
template <class V, class Mask>
HWY_INLINE V compress(V values, Mask selected) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    // On Zen 4 and 5 the zeroing form that Highway uses waits for the last writer of its destination register.
    const hn::DFromV<V> d;
    const hn::RebindToUnsigned<decltype(d)> bits;
    auto v = hn::BitCast(bits, values);
    if constexpr (sizeof(V) == 64 && sizeof(hn::TFromV<V>) == 4) {
        v.raw = _mm512_mask_compress_epi32(v.raw, selected.raw, v.raw);
    } else if constexpr (sizeof(V) == 64) {
        v.raw = _mm512_mask_compress_epi64(v.raw, selected.raw, v.raw);
    } else if constexpr (sizeof(V) == 32) {
        static_assert(sizeof(hn::TFromV<V>) == 4);
        v.raw = _mm256_mask_compress_epi32(v.raw, selected.raw, v.raw);
    } else {
        static_assert(sizeof(hn::TFromV<V>) == 4);
        v.raw = _mm_mask_compress_epi32(v.raw, selected.raw, v.raw);
    }
    return hn::BitCast(d, v);
#elif HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
    // Highway 1.0 has such tables too, but GCC copies them to the stack on each use.
    const hn::DFromV<V> d;
    const hn::Repartition<std::uint32_t, decltype(d)> words;
    const auto& order = compress_orders<sizeof(V) / sizeof(hn::TFromV<V>), sizeof(V) / 4>[mask_bits(d, selected)];
    return hn::BitCast(d, hn::TableLookupLanes(hn::BitCast(words, values), hn::SetTableIndices(words, order.data())));
#else
    return hn::Compress(values, selected);
#endif
}

/// Whether the ids of `D` are compressed by one lookup in compress_orders.
template <class D>
inline constexpr bool has_id_orders =
    HWY_ARCH_X86 && (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4) && hn::MaxLanes(D()) >= 4;

template <class D>
HWY_INLINE hn::Vec<id_tag<D>> permute_ids(D /*d*/, hn::Vec<id_tag<D>> ids, std::uint64_t selected_bits) {
    constexpr std::size_t lanes = hn::MaxLanes(D());
    return hn::TableLookupLanes(
        ids, hn::IndicesFromVec(id_tag<D>(), hn::Load(hn::RebindToSigned<id_tag<D>>(),
                                                      compress_orders<lanes, lanes>[selected_bits].data())));
}

/// Moves the ids of the selected lanes of `D` to the front.
template <class D>
HWY_INLINE hn::Vec<id_tag<D>> compress_ids(D d, hn::Vec<id_tag<D>> ids, hn::Mask<D> selected) {
    const hn::RebindToUnsigned<D> wide;
    if constexpr (has_id_orders<D>) {
        return permute_ids(d, ids, mask_bits(d, selected));
    } else if constexpr (has_cheap_masks || sizeof(hn::TFromD<D>) == sizeof(std::uint32_t)) {
        return compress(ids, hn::RebindMask(wide, selected));
    } else {
        return hn::TruncateTo(id_tag<D>(), compress(hn::PromoteTo(wide, ids), hn::RebindMask(wide, selected)));
    }
}

/// compress_ids for the result of mask_bits.
template <class D>
HWY_INLINE hn::Vec<id_tag<D>> compress_ids_by_bits(D d, hn::Vec<id_tag<D>> ids, std::uint32_t selected_bits) {
    if constexpr (has_id_orders<D>) {
        return permute_ids(d, ids, selected_bits);
    } else {
        const std::uint8_t bytes[8] = {static_cast<std::uint8_t>(selected_bits),
                                       static_cast<std::uint8_t>(selected_bits >> 8U)};
        return compress_ids(d, ids, hn::LoadMaskBits(d, bytes));
    }
}

/// Loads `count` values, at most a vector's worth, and reads nothing past them. The other lanes are zero.
template <class D>
HWY_INLINE hn::Vec<D> load_first(D d, const hn::TFromD<D>* from, std::size_t count) {
    if constexpr (has_cheap_masks) {
        return hn::MaskedLoad(hn::FirstN(d, count), d, from);
    } else {
        if (count == hn::Lanes(d)) return hn::LoadU(d, from);
        hn::TFromD<D> lanes[max_lanes] = {};
        for (std::size_t i = 0; i < count; ++i) lanes[i] = from[i];
        return hn::LoadU(d, lanes);
    }
}

/// Stores the first `count` lanes, at most all, and writes nothing past them.
template <class D>
HWY_INLINE void store_first(hn::Vec<D> values, D d, hn::TFromD<D>* to, std::size_t count) {
    if constexpr (has_cheap_masks) {
        hn::BlendedStore(values, hn::FirstN(d, count), d, to);
    } else if (count == hn::Lanes(d)) {
        hn::StoreU(values, d, to);
    } else {
        hn::TFromD<D> lanes[max_lanes];
        hn::StoreU(values, d, lanes);
        for (std::size_t i = 0; i < count; ++i) to[i] = lanes[i];
    }
}

}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
