#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "common/small_array.hpp"
#include "point/nearest_search.hpp"
#include "point/nearest_traversal.hpp"
#include "point/neighbor_sort.hpp"
#include "point/scalar_areas.hpp"
#include "simd/nearest_kernels.hpp"

namespace quadscope::detail {

/// Without a filter, only the first `k` of many coincident points can be neighbors.
template <class T>
slot_range trim_coincident_range(const point_view<T>& points, slot_range range, std::uint32_t k) {
    return is_large_coincident_range(points, range) ? slot_range{range.begin, range.begin + std::min(k, range.size())}
                                                    : range;
}

/// The Collector of nearest_traversal for k = 1.
template <class T>
struct single_collector {
    nearest_point<T> state;
    void (*update_nearest)(slot_range, nearest_point<T>&);

    [[nodiscard]] double get_limit() const { return state.limit; }
    void scan(slot_range range) {
        if (range.size() >= 128 && !state.filter) [[unlikely]]
            range = trim_coincident_range(state.points, range, 1);
        update_nearest(range, state);
    }
};

/// The Collector of nearest_traversal for any k. It appends candidates without ordering them, and prunes them whenever
/// their number has grown by a fraction of k.
template <class T>
struct candidate_collector {
    static constexpr std::uint32_t max_collect_size = 256;

    /// More candidates than this after pruning are too many ties for this search.
    static constexpr std::size_t get_max_kept_count(std::size_t k) { return 2 * k + 64; }
    static constexpr std::size_t get_growth(std::size_t k) { return k / 2 + 8; }
    static constexpr std::size_t get_capacity(std::size_t k) {
        return get_max_kept_count(k) + get_growth(k) + max_collect_size + nearest_candidates<T>::padding;
    }

    nearest_candidates<T> candidates;
    const nearest_kernels<T>& kernels;
    id_filter filter;
    std::size_t prune_count = candidates.k;

    [[nodiscard]] double get_limit() const { return candidates.limit; }
    [[nodiscard]] bool has_failed() const { return candidates.limit < 0; }

    [[gnu::noinline]] void scan(slot_range range) {
        if (range.size() > max_collect_size && !filter) [[unlikely]]
            range = trim_coincident_range(candidates.points, range, candidates.k);
        for (; range.begin < range.end && !has_failed(); range.begin += max_collect_size) {
            const std::uint32_t old_count = candidates.count;
            kernels.collect({range.begin, std::min(range.end, range.begin + max_collect_size)}, candidates);
            if (filter) apply_filter(old_count);
            if (candidates.count >= prune_count) prune();
        }
    }

    void prune() {
        kernels.prune(candidates);
        prune_count = candidates.count + get_growth(candidates.k);
        if (candidates.count > get_max_kept_count(candidates.k)) candidates.limit = -1;
    }

    void apply_filter(std::uint32_t first) {
        std::uint32_t* const slots = candidates.slots + first;
        T* const distances = candidates.distances + first;
        std::uint32_t passed_indices[max_collect_size];
        const std::size_t passed_count =
            filter.select_slots(candidates.points.ids, {slots, candidates.count - first}, passed_indices);
        for (std::size_t i = 0; i < passed_count; ++i) {
            const std::uint32_t index = passed_indices[i];
            slots[i] = slots[index], distances[i] = distances[index];
        }
        candidates.count = first + static_cast<std::uint32_t>(passed_count);
    }
};

/// Finds the k nearest points in the plane, for one target after another. The SIMD searches leave many-fold ties and
/// extreme magnitudes to nearest_search.
template <class T, class Layout>
class nearest_finder {
public:
    /// `k` must be from 1 to index.size().
    [[gnu::always_inline]] nearest_finder(const point_index<T, Layout>& index, const Layout& layout,
                                          const point_store<T>& store, std::size_t k, id_filter filter)
        : index_(index),
          layout_(layout),
          store_(store),
          k_(static_cast<std::uint32_t>(k)),
          filter_(filter),
          distances_(collector::get_capacity(k)),
          slots_(collector::get_capacity(k)),
          unsorted_(collector::get_max_kept_count(k)),
          sorted_(collector::get_max_kept_count(k)),
          sort_scratch_(get_sort_scratch_size(collector::get_max_kept_count(k))) {}

    /// Returns the neighbors within `area`, nearest first. They are valid until the next call.
    [[gnu::always_inline]] std::span<const neighbor> find_neighbors(const circle<double>& area) {
        std::size_t count = failure;
        if (rounded_target<T>::is_representable(area.center) &&
            (area.radius == std::numeric_limits<double>::infinity() || has_normal_square(area.radius))) {
            count = k_ == 1 && store_.size() >= nearest_point<T>::window_size ? find_single(area) : find_several(area);
        }
        return {sorted_.data(), count != failure ? count : find_by_heap(area)};
    }

private:
    using collector = candidate_collector<T>;

    static constexpr std::size_t failure = std::numeric_limits<std::size_t>::max();

    template <class Collector>
    [[gnu::always_inline]] void traverse(point<double> target, std::uint32_t max_scan_size, Collector& found) const {
        nearest_traversal<T, Layout, Collector>(layout_, target, max_scan_size, found)
            .run(index_.root(), store_.bounds());
    }

    // These write the neighbors to `sorted_`, and return their number, or `failure` if they cannot order them.

    std::size_t find_single(const circle<double>& area) {
        constexpr std::uint32_t no_id = nearest_point<T>::no_id;
        single_collector<T> found{{store_.view(),
                                   store_.size(),
                                   area.center,
                                   rounded_target<T>(area.center),
                                   filter_,
                                   {no_id, area.radius * area.radius},
                                   add_margin(static_cast<T>(area.radius * area.radius))},
                                  filter_ ? kernels_.update_filtered_nearest : kernels_.update_nearest};
        traverse(area.center, nearest_point<T>::window_size, found);
        const auto [id, distance] = found.state.best;
        if (found.state.has_underflow || (id != no_id && std::isinf(distance))) return failure;
        *sorted_.data() = {id, distance};
        return id == no_id ? 0 : 1;
    }

    [[gnu::noinline]] std::size_t find_several(const circle<double>& area) {
        constexpr T max_limit = std::numeric_limits<T>::max() / 4;
        const double squared_radius = area.radius * area.radius;
        const T limit = std::min(add_margin(static_cast<T>(squared_radius)), max_limit);
        collector found{{store_.view(), rounded_target<T>(area.center), k_, limit, distances_.data(), slots_.data()},
                        kernels_,
                        filter_};
        traverse(area.center, std::clamp(k_, 96U, collector::max_collect_size), found);
        nearest_candidates<T>& candidates = found.candidates;
        if (!found.has_failed() && candidates.count > std::max(k_ + k_ / 4, candidates.max_ranked_count)) found.prune();
        if (found.has_failed()) return failure;
        if (candidates.limit == max_limit &&
            squared_distance(area.center, find_farthest_corner(area.center, store_.bounds())) > max_limit / 2)
            return failure;

        std::size_t count = std::min(k_, candidates.count);
        if (!rank_by_estimates(candidates, area.center) && !sort_exactly(candidates, area.center)) return failure;
        while (count != 0 && sorted_.data()[count - 1].squared_distance > squared_radius) --count;
        return count;
    }

    [[gnu::noinline]] std::size_t find_by_heap(const circle<double>& area) {
        const point_view<T> points = store_.view();
        nearest_search search(index_, points, wide_circle(area), k_, filter_);
        const auto found = search.run();
        std::ranges::transform(found, sorted_.data(), [&](const auto& candidate) {
            return neighbor{candidate.id, squared_distance(area.center, points.at(candidate.slot))};
        });
        return found.size();
    }

    bool rank_by_estimates(nearest_candidates<T>& candidates, point<double> target) {
        std::uint32_t slots[nearest_candidates<T>::max_ranked_count];
        if (candidates.count > std::size(slots) || !kernels_.rank(candidates, slots)) return false;
        const point_view<T> points = candidates.points;
        neighbor* const sorted = sorted_.data();
        for (std::uint32_t i = 0, count = std::min(k_, candidates.count); i < count; ++i)
            sorted[i] = {points.ids[slots[i]], squared_distance(target, points.at(slots[i]))};
        return true;
    }

    bool sort_exactly(const nearest_candidates<T>& candidates, point<double> target) {
        const point_view<T> points = candidates.points;
        const std::span unsorted(unsorted_.data(), candidates.count);
        double low = std::numeric_limits<double>::infinity(), high = 0;
        for (std::size_t i = 0; i < unsorted.size(); ++i) {
            const std::uint32_t slot = candidates.slots[i];
            const double distance = squared_distance(target, points.at(slot));
            if (has_underflowed(distance, target, points.at(slot))) return false;
            unsorted[i] = {points.ids[slot], distance};
            low = std::min(low, distance), high = std::max(high, distance);
        }
        sort_neighbors(unsorted, low, high, sorted_.data(), sort_scratch_.data());
        return true;
    }

    const point_index<T, Layout>& index_;
    const Layout& layout_;
    const point_store<T>& store_;
    const nearest_kernels<T>& kernels_ = nearest_kernels<T>::get_best_table();
    std::uint32_t k_;
    id_filter filter_;
    small_array<T, collector::get_capacity(max_inline_k)> distances_;
    small_array<std::uint32_t, collector::get_capacity(max_inline_k)> slots_;
    small_array<neighbor, collector::get_max_kept_count(max_inline_k)> unsorted_, sorted_;
    small_array<std::uint32_t, get_sort_scratch_size(collector::get_max_kept_count(max_inline_k))> sort_scratch_;
};

}  // namespace quadscope::detail
