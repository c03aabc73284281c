#include "box/pair_tracker.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <tuple>

namespace quadscope::detail {

void pair_tracker::add_pending(std::span<const id_pair> pairs) {
    const std::size_t offset = pending_.size();
    pending_.resize(offset + pairs.size());
    std::ranges::transform(pairs, pending_.data() + offset,
                           [](const id_pair& ids) { return std::uint64_t{ids.first} << 32U | ids.second; });
}

/// A least-significant-digit radix sort that skips the bits in which no keys differ.
void pair_tracker::sort_pending() {
    constexpr std::size_t min_radix_sort_size = 128, digit_count = 512;
    if (pending_.size() < min_radix_sort_size) {
        std::ranges::sort(pending_);
        return;
    }
    std::uint64_t unsorted_bits = 0;
    for (const auto key : pending_) unsorted_bits |= key ^ pending_.front();
    scratch_.resize(pending_.size());
    while (unsorted_bits != 0) {
        const int shift = std::countr_zero(unsorted_bits);
        unsorted_bits &= ~(std::uint64_t{digit_count - 1} << shift);
        std::array<std::size_t, digit_count> offsets{};
        for (const auto key : pending_) ++offsets[(key >> shift) % digit_count];
        std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), std::size_t{0});
        for (const auto key : pending_) scratch_[offsets[(key >> shift) % digit_count]++] = key;
        pending_.swap(scratch_);
    }
}

void pair_tracker::commit_pending(std::vector<id_pair>& began, std::vector<id_pair>& ended) {
    sort_pending();
    began.clear();
    ended.clear();
    auto old_key = previous_.begin(), new_key = pending_.begin();
    const auto append_pair = [](std::vector<id_pair>& pairs, std::uint64_t key) {
        pairs.emplace_back(static_cast<std::uint32_t>(key >> 32U), static_cast<std::uint32_t>(key));
    };
    while (true) {
        std::tie(old_key, new_key) = std::mismatch(old_key, previous_.end(), new_key, pending_.end());
        if (old_key == previous_.end() && new_key == pending_.end()) break;
        if (new_key == pending_.end() || (old_key != previous_.end() && *old_key < *new_key)) {
            append_pair(ended, *old_key++);
        } else {
            append_pair(began, *new_key++);
        }
    }
    previous_.swap(pending_);
}

}  // namespace quadscope::detail
