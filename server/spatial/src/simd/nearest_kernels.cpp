#include "simd/nearest_kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/nearest_kernels.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include <hwy/cache_control.h>

#include "simd/dispatch.hpp"
#include "simd/distances-inl.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {
namespace {

constexpr std::uint32_t group_count = 16;

template <class T>
using counter_tag = hn::RebindToSigned<tag<T>>;

template <class T>
HWY_INLINE hn::Vec<tag<T>> add_margins(hn::Vec<tag<T>> estimates) {
    return hn::MulAdd(estimates, hn::Set(tag<T>(), relative_margin<T>), hn::Set(tag<T>(), absolute_margin<T>));
}

/// The estimated squared distances from a target to nearest_point::window_size consecutive points.
template <class T>
class distance_window {
public:
    /// The window starts at `slot`, or earlier if it would end after the last point.
    HWY_INLINE distance_window(std::uint32_t slot, const nearest_point<T>& state)
        : first_slot_(std::min(slot, state.point_count - size)) {
        const T *const xs = state.points.xs + first_slot_, *const ys = state.points.ys + first_slot_;
#pragma GCC unroll 16
        for (std::uint32_t i = 0; i < vector_count; ++i)
            distances_[i] = estimate_distances(xs + i * lanes, ys + i * lanes, state.target);
#pragma GCC unroll 4
        for (std::uint32_t i = 8; i < size; i += 16) hwy::Prefetch(state.points.ids + first_slot_ + i);
    }

    [[nodiscard]] std::uint32_t get_first_slot() const { return first_slot_; }

    /// Returns the minimum, with its margin, in all lanes.
    HWY_INLINE hn::Vec<tag<T>> find_threshold() const {
        auto even = distances_[0], odd = distances_[1];
#pragma GCC unroll 8
        for (std::uint32_t i = 2; i < vector_count; i += 2)
            even = hn::Min(even, distances_[i]), odd = hn::Min(odd, distances_[i + 1]);
        return add_margins<T>(hn::MinOfLanes(tag<T>(), hn::Min(even, odd)));
    }

    /// Bit i is set if the estimate for slot get_first_slot() + i is at most `threshold`.
    HWY_INLINE std::uint64_t select_within(hn::Vec<tag<T>> threshold) const {
        std::uint64_t slot_bits = 0;
#pragma GCC unroll 16
        for (std::uint32_t i = 0; i < vector_count; ++i)
            slot_bits |= mask_bits(tag<T>(), hn::Le(distances_[i], threshold)) << i * lanes;
        return slot_bits;
    }

    HWY_INLINE void exclude_within(hn::Vec<tag<T>> threshold) {
        const auto infinity = hn::Set(tag<T>(), std::numeric_limits<T>::infinity());
#pragma GCC unroll 16
        for (auto& values : distances_) values = hn::IfThenElse(hn::Le(values, threshold), infinity, values);
    }

private:
    static constexpr std::uint32_t size = nearest_point<T>::window_size, lanes = hn::MaxLanes(tag<T>()),
                                   vector_count = size / lanes;

    std::uint32_t first_slot_;
    hn::Vec<tag<T>> distances_[vector_count];
};

template <class T>
HWY_INLINE neighbor evaluate_slot(std::uint32_t slot, nearest_point<T>& state) {
    const point<T> p = state.points.at(slot);
    const double distance = squared_distance(state.exact_target, p);
    if (HWY_UNLIKELY(has_underflowed(distance, state.exact_target, p))) state.has_underflow = true;
    return {state.points.ids[slot], distance};
}

/// Computes exact distances only for the points within the margin of a window's minimum, which is nearly always one.
template <class T>
void update_nearest(slot_range range, nearest_point<T>& state) {
    do {
        const distance_window<T> window(range.begin, state);
        const auto threshold = window.find_threshold();
        state.limit = std::min(state.limit, hn::GetLane(threshold));
        std::uint64_t slot_bits = window.select_within(threshold);
        do {
            const neighbor found = evaluate_slot(window.get_first_slot() + std::countr_zero(slot_bits), state);
            // A branch would often be mispredicted. Squared distances are ordered like their bits.
            const auto bits = std::bit_cast<std::uint64_t>(found.squared_distance),
                       best_bits = std::bit_cast<std::uint64_t>(state.best.squared_distance);
            const std::uint64_t is_nearer_mask =
                -static_cast<std::uint64_t>(bits < best_bits + static_cast<std::uint64_t>(found.id < state.best.id));
            state.best.id ^= (state.best.id ^ found.id) & is_nearer_mask;
            state.best.squared_distance = std::bit_cast<double>(std::min(bits, best_bits));
            slot_bits &= slot_bits - 1;
        } while (HWY_UNLIKELY(slot_bits != 0));
        range.begin += nearest_point<T>::window_size;
    } while (range.begin < range.end);
}

/// Offers the points of a window to the filter nearest first, and after a few rejections all that are within the limit.
template <class T>
void update_filtered_nearest(slot_range range, nearest_point<T>& state) {
    constexpr std::uint32_t max_round_count = 5;
    do {
        distance_window<T> window(range.begin, state);
        for (std::uint32_t round = 0;; ++round) {
            const auto threshold = round < max_round_count ? window.find_threshold() : hn::Set(tag<T>(), state.limit);
            if (hn::GetLane(threshold) > add_margin(add_margin(state.limit))) break;
            std::uint64_t slot_bits = window.select_within(threshold);
            window.exclude_within(threshold);
            for (; slot_bits != 0; slot_bits &= slot_bits - 1) {
                const neighbor found = evaluate_slot(window.get_first_slot() + std::countr_zero(slot_bits), state);
                if (is_nearer(found, state.best) && state.filter(found.id)) {
                    state.best = found;
                    // Half the margin covers one estimate, so the threshold that selected `found` usually reaches it.
                    state.limit = static_cast<T>(found.squared_distance) * (1 + (relative_margin<T> - 1) / 2) +
                                  absolute_margin<T> / 2;
                }
            }
            if (hn::GetLane(threshold) >= state.limit || round == max_round_count) break;
        }
        range.begin += nearest_point<T>::window_size;
    } while (range.begin < range.end);
}

/// Increments `counts` in the lanes where `radii` >= `distances`.
template <class T>
HWY_INLINE void count_within(hn::Vec<counter_tag<T>>& counts, hn::Vec<tag<T>> radii, hn::Vec<tag<T>> distances) {
    const counter_tag<T> counter;
    const auto is_within = hn::RebindMask(counter, hn::Ge(radii, distances));
    if constexpr (has_cheap_masks) {
        counts = hn::IfThenElse(is_within, hn::Add(counts, hn::Set(counter, 1)), counts);
    } else {
        counts = hn::Sub(counts, hn::VecFromMask(counter, is_within));
    }
}

/// For each lane of `radii`, returns how many of the first Count `distances` are not greater.
template <std::uint32_t Count, class T>
HWY_INLINE hn::Vec<counter_tag<T>> compute_ranks(hn::Vec<tag<T>> radii, const T* distances) {
    auto even = hn::Zero(counter_tag<T>()), odd = even;  // Two sums halve the chain of additions.
#pragma GCC unroll 8
    for (std::uint32_t i = 0; i < Count; i += 2) {
        count_within<T>(even, radii, hn::Set(tag<T>(), distances[i]));
        count_within<T>(odd, radii, hn::Set(tag<T>(), distances[i + 1]));
    }
    return hn::Add(even, odd);
}

/// Returns an upper bound on the k-th smallest of `distances`: the k-th smallest of the minima of `group_count`
/// interleaved groups. It is tight only for a k well below `group_count`.
template <class T>
HWY_INLINE T bound_by_group_minima(std::uint32_t k, const T* distances, std::uint32_t count) {
    const tag<T> d;
    const std::uint32_t lanes = lane_count(d);
    hn::Vec<tag<T>> minima[group_count / hn::MaxLanes(tag<T>())];
    const auto infinity = hn::Set(d, std::numeric_limits<T>::infinity());
#pragma GCC unroll 4
    for (auto& minimum : minima) minimum = infinity;
    for (std::uint32_t first = 0; first < count; first += group_count) {
#pragma GCC unroll 4
        for (std::uint32_t i = 0; i < std::size(minima); ++i)
            minima[i] = hn::Min(minima[i], hn::LoadU(d, distances + first + i * lanes));
    }
    alignas(64) T stored_minima[group_count];
#pragma GCC unroll 4
    for (std::uint32_t i = 0; i < std::size(minima); ++i) hn::Store(minima[i], d, stored_minima + i * lanes);
    auto limit = infinity;
#pragma GCC unroll 4
    for (const auto values : minima) {
        const auto too_few =
            hn::Lt(compute_ranks<group_count>(values, stored_minima), hn::Set(counter_tag<T>(), static_cast<int>(k)));
        limit = hn::Min(limit, hn::IfThenElse(hn::RebindMask(d, too_few), infinity, values));
    }
    return hn::GetLane(hn::MinOfLanes(d, limit));
}

/// Returns a value that at least k of `distances`, and if possible not many more, do not exceed. In the plane, the
/// number of points grows about linearly with the squared distance, so an interpolation search needs few steps.
template <class T>
HWY_INLINE T bound_by_interpolation(std::uint32_t k, const T* distances, std::uint32_t count) {
    const tag<T> d;
    const std::uint32_t lanes = lane_count(d), tolerance = k / 8 + 4, ideal_count = k + tolerance / 2;
    const auto infinity = hn::Set(d, std::numeric_limits<T>::infinity());
    auto minimum = infinity, maximum = hn::Zero(d);
    for (std::uint32_t i = 0; i < count; i += lanes) {
        const auto values = hn::LoadU(d, distances + i);
        minimum = hn::Min(minimum, values);
        maximum = hn::Max(maximum, hn::IfThenElseZero(hn::Lt(values, infinity), values));
    }
    T low = hn::GetLane(hn::MinOfLanes(d, minimum)), high = hn::GetLane(hn::MaxOfLanes(d, maximum));
    std::uint32_t low_count = 0, high_count = count;
    for (unsigned step = 0; high_count > k + tolerance && step < 32 && add_margin(low) < high; ++step) {
        const T fraction = static_cast<T>(ideal_count - low_count) / static_cast<T>(high_count - low_count);
        // The geometric mean ensures progress on skewed distances.
        const T probe = step < 3 || step % 2 == 0 ? low + (high - low) * fraction
                                                  : std::sqrt(std::max(low, high / 1024)) * std::sqrt(high);
        auto even = hn::Zero(counter_tag<T>()), odd = even;
        for (std::uint32_t i = 0; i < count; i += 2 * lanes) {
            count_within<T>(even, hn::Set(d, probe), hn::LoadU(d, distances + i));
            count_within<T>(odd, hn::Set(d, probe), hn::LoadU(d, distances + i + lanes));
        }
        const auto found =
            static_cast<std::uint32_t>(hn::GetLane(hn::SumOfLanes(counter_tag<T>(), hn::Add(even, odd))));
        if (found >= k) {
            high = probe, high_count = found;
        } else {
            low = probe, low_count = found;
        }
    }
    return high;
}

/// Appends the selected lanes to the first `count` candidates, and returns the new count.
template <class T>
HWY_INLINE std::uint32_t append_candidates(const nearest_candidates<T>& candidates, std::uint32_t count,
                                           hn::Vec<tag<T>> distances, hn::Vec<id_tag<tag<T>>> slots,
                                           hn::Mask<tag<T>> selected) {
    const tag<T> d;
    hn::StoreU(compress(distances, selected), d, candidates.distances + count);
    hn::StoreU(compress_ids(d, slots, selected), id_tag<tag<T>>(), candidates.slots + count);
    return count + static_cast<std::uint32_t>(hn::CountTrue(d, selected));
}

/// Fills the padding with infinity, so that whole vectors and groups can be read.
template <class T>
HWY_INLINE void pad_distances(const nearest_candidates<T>& candidates) {
    const tag<T> d;
    T* const padding = candidates.distances + candidates.count;
#pragma GCC unroll 8
    for (std::uint32_t i = 0; i < candidates.padding; i += lane_count(d))
        hn::StoreU(hn::Set(d, std::numeric_limits<T>::infinity()), d, padding + i);
}

template <class T>
void prune(nearest_candidates<T>& state) {
    constexpr std::uint32_t max_k_for_groups = 10;
    const tag<T> d;
    const nearest_candidates<T> candidates = state;  // A vector store may alias whatever a reference points to.
    pad_distances(candidates);
    const T bound = candidates.k <= max_k_for_groups
                        ? bound_by_group_minima(candidates.k, candidates.distances, candidates.count)
                        : bound_by_interpolation(candidates.k, candidates.distances, candidates.count);
    const T limit = state.limit = std::min(candidates.limit, add_margin(bound));
    std::uint32_t kept_count = 0;
    for (std::uint32_t i = 0; i < candidates.count; i += lane_count(d)) {
        const auto distances = hn::LoadU(d, candidates.distances + i);
        kept_count =
            append_candidates(candidates, kept_count, distances, hn::LoadU(id_tag<tag<T>>(), candidates.slots + i),
                              hn::Le(distances, hn::Set(d, limit)));
    }
    state.count = kept_count;
}

template <class T>
void collect(slot_range range, nearest_candidates<T>& state) {
    const tag<T> d;
    const id_tag<tag<T>> di;
    const nearest_candidates<T> candidates = state;
    const point_view<T> points = candidates.points;
    const auto limit = hn::Set(d, candidates.limit);
    std::uint32_t count = candidates.count;
    const std::uint32_t lanes = lane_count(d);
    for_each_vector_pair(
        d, {&range, 1}, [&](std::uint32_t slot, auto first, auto second) HWY_ATTR __attribute__((always_inline)) {
            hwy::Prefetch(points.ids + slot);
            const auto a = estimate_distances(points.xs + slot, points.ys + slot, candidates.target);
            const auto b = estimate_distances(points.xs + slot + lanes, points.ys + slot + lanes, candidates.target);
            const auto slots = hn::Add(hn::Iota(di, 0), hn::Set(di, slot));
            count = append_candidates(candidates, count, a, slots, hn::And(first, hn::Le(a, limit)));
            count = append_candidates(candidates, count, b, hn::Add(slots, hn::Set(di, lanes)),
                                      hn::And(second, hn::Le(b, limit)));
            return true;
        });
    state.count = count;
}

/// A candidate's rank is the number of candidates that are not farther by more than the error margin. Ranks 1 to k all
/// occur only if the k nearest are separated from each other and from the rest by that margin.
template <std::uint32_t BlockSize, class T>
HWY_INLINE bool rank_block(const nearest_candidates<T> candidates, std::uint32_t* ranked_slots) {
    const tag<T> d;
    alignas(64) hn::TFromD<counter_tag<T>> ranks[BlockSize];
    for (std::uint32_t i = 0; i < BlockSize; i += lane_count(d)) {
        const auto upper_bounds = add_margins<T>(hn::LoadU(d, candidates.distances + i));
        hn::Store(compute_ranks<BlockSize>(upper_bounds, candidates.distances), counter_tag<T>(), ranks + i);
    }
    std::uint64_t rank_bits = 0;
    // The padding has rank BlockSize, which no candidate needs if there is padding.
#pragma GCC unroll 8
    for (std::uint32_t i = 0; i < BlockSize; ++i) {
        ranked_slots[ranks[i] - 1] = candidates.slots[i];
        rank_bits |= std::uint64_t{1} << ranks[i];
    }
    return static_cast<std::uint32_t>(std::countr_one(rank_bits >> 1U)) >= std::min(candidates.k, candidates.count);
}

template <class T>
bool rank(nearest_candidates<T>& candidates, std::uint32_t* ranked_slots) {
    constexpr std::uint32_t max_count = nearest_candidates<T>::max_ranked_count;
    pad_distances(candidates);
    return candidates.count <= max_count / 2 ? rank_block<max_count / 2>(candidates, ranked_slots)
                                             : rank_block<max_count>(candidates, ranked_slots);
}

template <class T>
constexpr nearest_kernels<T> kernels{update_nearest<T>, update_filtered_nearest<T>, collect<T>, prune<T>, rank<T>};

const kernel_tables<nearest_kernels>* get_nearest_tables() {
    static constexpr std::tuple tables{kernels<float>, kernels<double>};
    return &tables;
}

}  // namespace
}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadscope::detail {
QUADSCOPE_DISPATCH(nearest_kernels, get_nearest_tables)
}  // namespace quadscope::detail
#endif
