#include "box/neighbor_selector.hpp"

#include <limits>
#include <utility>

#include "simd/nearest_kernels.hpp"

namespace quadscope::detail {

void neighbor_selector::end_append(const neighbor* end) {
    neighbor* const candidates = storage_.data();
    const std::size_t first = std::exchange(size_, static_cast<std::size_t>(end - candidates));
    if (k_ == 1) {
        if (size_ == 0) return;
        *candidates = *std::min_element(candidates, candidates + std::exchange(size_, 1), is_nearer);
        limit_ = candidates->squared_distance;
        return;
    }
    if (has_histogram_) count_candidates(first);
    // The buckets are too coarse once most of them lie beyond the limit.
    if (size_ < rebuild_size_ && (!has_histogram_ || last_bucket_ >= get_bucket_count(k_) / 8)) return;
    discard_distant_candidates();
    build_histogram();
    rebuild_size_ = get_max_size(k_);
}

/// Adds the candidates from index `first` on to the histogram, and lowers the limit.
void neighbor_selector::count_candidates(std::size_t first) {
    std::uint32_t* const counts = counts_.data();
    const bucket_map buckets = buckets_;
    std::size_t last_bucket = last_bucket_, selected_count = selected_count_;
    for (const neighbor& candidate : std::span(storage_.data() + first, size_ - first)) {
        const std::size_t bucket = buckets.get_bucket(candidate);
        ++counts[bucket];
        selected_count += bucket <= last_bucket ? 1 : 0;
    }
    while (selected_count - counts[last_bucket] >= k_) selected_count -= counts[last_bucket--];
    last_bucket_ = last_bucket;
    selected_count_ = selected_count;
    constexpr double rounding_margin = 1 + 0x1p-48;
    limit_ = std::min(limit_, (buckets.low + static_cast<double>(last_bucket + 1) / buckets.scale) * rounding_margin);
}

void neighbor_selector::discard_distant_candidates() {
    neighbor* const candidates = storage_.data();
    if (has_histogram_) {
        const bucket_map buckets = buckets_;
        const std::size_t last_bucket = last_bucket_;
        std::size_t size = 0;
        for (const neighbor candidate : std::span(candidates, size_)) {
            candidates[size] = candidate;
            size += buckets.get_bucket(candidate) <= last_bucket ? 1 : 0;
        }
        size_ = size;
    }
    // Many equal distances remain.
    if (size_ >= (has_histogram_ ? 2 * k_ + 16 : get_max_size(k_))) {
        std::nth_element(candidates, candidates + k_ - 1, candidates + size_, is_nearer);
        size_ = k_;
    }
}

/// Requires `size_` >= `k_`, or that no more candidates follow.
void neighbor_selector::build_histogram() {
    double low = std::numeric_limits<double>::infinity(), high = 0;
    for (const neighbor& candidate : std::span(storage_.data(), size_)) {
        low = candidate.squared_distance < low ? candidate.squared_distance : low;
        high = candidate.squared_distance > high ? candidate.squared_distance : high;
    }
    limit_ = high;
    const std::size_t bucket_count = get_bucket_count(std::min(k_, size_));
    buckets_ = {low, (static_cast<double>(bucket_count) - 0.5) / (high - low)};
    // There is none if the distances are all equal, or of extreme magnitude.
    has_histogram_ = buckets_.scale > 1e-290 && buckets_.scale < 1e290;
    if (!has_histogram_) return;
    std::fill_n(counts_.data(), bucket_count, 0);
    last_bucket_ = bucket_count - 1;
    selected_count_ = 0;
    count_candidates(0);
}

std::span<const neighbor> neighbor_selector::sort_neighbors() {
    constexpr std::size_t max_insertion_sort_size = 16;
    const std::span candidates(storage_.data(), size_);
    if (size_ <= 1) return candidates;
    if (!has_histogram_) build_histogram();
    if (!has_histogram_) {
        std::ranges::sort(candidates, is_nearer);
        return candidates.first(std::min(size_, k_));
    }

    // A counting sort, in which all candidates beyond the limit share one more bucket.
    std::uint32_t* const offsets = counts_.data();
    const bucket_map buckets = buckets_;
    const std::size_t end_bucket = last_bucket_ + 1;
    std::uint32_t total = 0, count_bits = 0;
#pragma GCC unroll 4
    for (std::size_t bucket = 0; bucket < end_bucket; ++bucket) {
        count_bits |= offsets[bucket];
        total += std::exchange(offsets[bucket], std::uint32_t{total});
    }
    offsets[end_bucket] = total;
    neighbor* const sorted = storage_.data() + get_capacity(k_);
    for (const neighbor& candidate : candidates)
        sorted[offsets[std::min(buckets.get_bucket(candidate), end_bucket)]++] = candidate;

    if (count_bits >= max_insertion_sort_size) {
        for (std::uint32_t bucket = 0, begin = 0; begin < total; begin = offsets[bucket++]) {
            if (offsets[bucket] - begin >= max_insertion_sort_size)
                std::sort(sorted + begin, sorted + offsets[bucket], is_nearer);
        }
    }
    for (std::size_t end = 1; end < total; ++end) {
        if (sorted[end - 1].squared_distance < sorted[end].squared_distance) continue;
        const neighbor inserted = sorted[end];
        std::size_t index = end;
        for (; index > 0 && is_nearer(inserted, sorted[index - 1]); --index) sorted[index] = sorted[index - 1];
        sorted[index] = inserted;
    }
    return {sorted, std::min<std::size_t>(total, k_)};
}

}  // namespace quadscope::detail
