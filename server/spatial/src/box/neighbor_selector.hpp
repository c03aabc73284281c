#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <quadscope/query_types.hpp>

#include "common/small_array.hpp"

namespace quadscope::detail {

/// Selects the `k` >= 1 least neighbors, by distance and then by id. Candidates are appended unsorted, and counted in a
/// histogram that yields the distance limit and finally sorts them. A heap would mispredict several branches for each.
class neighbor_selector {
public:
    static constexpr std::size_t max_append_count = 64;

    neighbor_selector(std::size_t k, double max_squared_distance)
        : k_(k),
          rebuild_size_(k),
          limit_(max_squared_distance),
          storage_(2 * get_capacity(k)),
          counts_(get_bucket_count(k) + 1) {}
    neighbor_selector(const neighbor_selector&) = delete;
    neighbor_selector& operator=(const neighbor_selector&) = delete;

    [[nodiscard]] std::size_t get_k() const { return k_; }
    /// No neighbor with a greater squared distance can be in the result.
    [[nodiscard]] double get_limit() const { return limit_; }

    /// Returns space for `max_append_count` candidates, which must not exceed `get_limit()`.
    [[nodiscard]] neighbor* begin_append() { return storage_.data() + size_; }
    void end_append(const neighbor* end);

    /// Returns the result. No candidate may be appended afterwards.
    std::span<const neighbor> sort_neighbors();

private:
    static constexpr std::size_t max_inline_k = 128;
    static constexpr std::size_t get_max_size(std::size_t k) { return 3 * k + 32; }
    static constexpr std::size_t get_capacity(std::size_t k) { return get_max_size(k) + max_append_count; }
    static constexpr std::size_t get_bucket_count(std::size_t k) { return 4 * k + 16; }

    /// Maps squared distances to buckets of equal width, monotonically. On a plane they are about evenly distributed.
    struct bucket_map {
        double low, scale;

        [[nodiscard]] std::size_t get_bucket(const neighbor& candidate) const {
            const auto bucket = static_cast<std::int64_t>(std::max((candidate.squared_distance - low) * scale, -1.0));
            return static_cast<std::size_t>(std::max<std::int64_t>(bucket, 0));
        }
    };

    void count_candidates(std::size_t first);
    void discard_distant_candidates();
    void build_histogram();

    std::size_t k_, size_ = 0, rebuild_size_;
    double limit_;
    bool has_histogram_ = false;
    bucket_map buckets_{};
    std::size_t last_bucket_ = 0;     ///< The result lies in the buckets up to this one.
    std::size_t selected_count_ = 0;  ///< The candidates in those buckets.
    /// The candidates, and then as much space to sort them into.
    small_array<neighbor, 2 * (3 * max_inline_k + 32 + max_append_count)> storage_;
    small_array<std::uint32_t, 4 * max_inline_k + 17> counts_;
};

}  // namespace quadscope::detail
