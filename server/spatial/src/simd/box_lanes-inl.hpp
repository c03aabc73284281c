// Helpers for the box kernels. Highway includes this file once for each instruction set, hence the toggling guard.
#if defined(QUADSCOPE_SIMD_BOX_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef QUADSCOPE_SIMD_BOX_LANES_INL
#undef QUADSCOPE_SIMD_BOX_LANES_INL
#else
#define QUADSCOPE_SIMD_BOX_LANES_INL
#endif

#include <bit>
#include <type_traits>

#include <quadscope/detail/box_filter.hpp>
#include <quadscope/detail/box_store.hpp>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {

/// A vector that covers a box_quad in one or more steps.
template <class T>
using quad_tag = hn::CappedTag<T, chunk_lanes>;

/// Returns a bit for each of a quad's lanes. `test(lane)` returns the mask of the vector that starts at `lane`.
template <class D, class Test>
HWY_INLINE unsigned collect_quad_bits(D d, const Test& test) {
    unsigned bits = 0;
    for (std::size_t lane = 0; lane < chunk_lanes; lane += hn::Lanes(d))
        bits |= static_cast<unsigned>(mask_bits(d, test(lane))) << lane;
    return bits;
}

template <class T>
HWY_INLINE hn::Vec<quad_tag<double>> load_as_double(const T* values) {
    const quad_tag<double> d;
    if constexpr (std::is_same_v<T, double>) {
        return hn::LoadU(d, values);
    } else {
        return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, quad_tag<double>>(), values));
    }
}

template <class D, class V = hn::Vec<D>>
HWY_INLINE hn::Mask<D> test_touching(D d, V x0, V y0, V x1, V y1, const box<hn::TFromD<D>>& b) {
    return hn::And(hn::And(hn::Le(x0, hn::Set(d, b.x1)), hn::Ge(x1, hn::Set(d, b.x0))),
                   hn::And(hn::Le(y0, hn::Set(d, b.y1)), hn::Ge(y1, hn::Set(d, b.y0))));
}

/// Returns the lanes whose entry of `words` has one of `bits`.
template <class D>
HWY_INLINE hn::Mask<D> test_any_bit(D d, const std::uint32_t* words, std::uint32_t bits) {
    const hn::RebindToUnsigned<D> wide;
    const auto shared = hn::And(hn::LoadU(id_tag<D>(), words), hn::Set(id_tag<D>(), bits));
    if constexpr (sizeof(hn::TFromD<D>) == sizeof(std::uint32_t)) {
        return hn::RebindMask(d, hn::Not(hn::Eq(shared, hn::Zero(wide))));
    } else {
        return hn::RebindMask(d, hn::Not(hn::Eq(hn::PromoteTo(wide, shared), hn::Zero(wide))));
    }
}

/// Copies those of the four `values` that `bits` selects to `target`, which must have space for four. Returns their
/// end.
HWY_INLINE std::uint32_t* append_selected(const std::uint32_t* values, unsigned bits, std::uint32_t* target) {
#if HWY_TARGET == HWY_SCALAR
    for (unsigned lane = 0; lane < chunk_lanes; ++lane) {
        *target = values[lane];
        target += bits >> lane & 1U;
    }
    return target;
#else
    const hn::FixedTag<std::uint32_t, chunk_lanes> d;
    const auto order = hn::SetTableIndices(d, compress_orders<chunk_lanes, chunk_lanes>[bits].data());
    hn::StoreU(hn::TableLookupLanes(hn::LoadU(d, values), order), d, target);
    return target + std::popcount(bits);
#endif
}

/// As append_selected, for the values from `first` to `first` + 3, but returns their number.
HWY_INLINE std::size_t append_selected_indices(std::uint32_t first, unsigned bits, std::uint32_t* target) {
    const quad_tag<std::uint32_t> d;
    const hn::RebindToSigned<decltype(d)> integers;
    for (std::size_t lane = 0; lane < chunk_lanes; lane += hn::Lanes(d)) {
        const auto offsets = hn::Load(integers, &compress_orders<chunk_lanes, chunk_lanes>[bits][lane]);
        hn::StoreU(hn::Add(hn::BitCast(d, offsets), hn::Set(d, first)), d, target + lane);
    }
    return std::popcount(bits);
}

using key_tag = quad_tag<double>;
using key_vector = hn::Vec<key_tag>;
using key_mask = hn::Mask<key_tag>;

/// A query's category mask, applied to the boxes of a chunk and to the children of a node.
struct category_test {
    template <class T>
    HWY_INLINE category_test(const box_store<T>& store, const box_filter& filter)
        : is_active(filter.mask && store.chunks.has_filters()),
          rejects_all(filter.mask && !is_active && (*filter.mask & collision_filter{}.category) == 0),
          mask(filter.mask.value_or(0)),
          box_categories(store.chunks.get_categories()),
          group_categories(store.group_categories.data()) {}

    // These clear the lanes of `selected` whose category is rejected. `lane` is the first lane of the vector.
    template <class D>
    HWY_INLINE hn::Mask<D> filter_boxes(D d, hn::Mask<D> selected, std::size_t chunk, std::size_t lane) const {
        if (HWY_LIKELY(!is_active)) return selected;
        return hn::And(selected, test_any_bit(d, box_categories + chunk * chunk_lanes + lane, mask));
    }
    template <class D>
    HWY_INLINE hn::Mask<D> filter_nodes(D d, hn::Mask<D> selected, std::size_t group, std::size_t lane) const {
        if (HWY_LIKELY(!is_active)) return selected;
        return hn::And(selected, test_any_bit(d, &group_categories[group][lane], mask));
    }

    bool is_active, rejects_all;
    std::uint32_t mask;
    const std::uint32_t* box_categories;
    const std::array<std::uint32_t, 4>* group_categories;
};

/// Returns exactly what squared_distance does. The result for an unused lane is unspecified.
template <class T>
HWY_INLINE key_vector compute_squared_distances(const box_quad<T>& quad, std::size_t lane, point<double> target) {
    const key_tag d;
    const auto x = hn::Set(d, target.x), y = hn::Set(d, target.y);
    const auto dx = hn::Sub(x, hn::Min(hn::Max(x, load_as_double(&quad.x0[lane])), load_as_double(&quad.x1[lane])));
    const auto dy = hn::Sub(y, hn::Min(hn::Max(y, load_as_double(&quad.y0[lane])), load_as_double(&quad.y1[lane])));
    return hn::Add(hn::Mul(dx, dx), hn::Mul(dy, dy));
}

/// The keys of a search for the boxes nearest to `target`.
template <class T>
struct distance_keys {
    point<double> target;

    /// Sets `keys`, and returns the used lanes whose key is at most `limit`.
    HWY_INLINE key_mask compute(const box_quad<T>& quad, std::size_t lane, double limit, key_vector& keys) const {
        keys = compute_squared_distances(quad, lane, target);
        const auto selected = hn::Le(keys, hn::Set(key_tag(), limit));
        // The x86 minimum returns its second operand if either is NaN, so an unused lane's key is NaN.
        if constexpr (HWY_ARCH_X86 && HWY_TARGET < HWY_EMU128) return selected;
        return hn::And(selected, hn::Le(load_as_double(&quad.x0[lane]), load_as_double(&quad.x1[lane])));
    }
};

}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
