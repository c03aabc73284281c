#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <quadscope/box_tree.hpp>
#include <quadscope/detail/point_store.hpp>

namespace quadscope::detail {

/// Boxes as a structure of arrays for SIMD. A box's tag is its id or its slot.
template <class T>
struct box_columns {
    static constexpr std::size_t padding = 16;  ///< Whole vectors are read and written past the end.

    std::vector<T> x0, y0, x1, y1;
    std::vector<std::uint32_t> tags;
    std::vector<std::uint32_t> categories, masks;  ///< Used only if `has_filters`.
    bool has_filters = false;

    void ensure_capacity(std::size_t count, bool needs_filters) {
        has_filters = needs_filters;
        if (tags.size() < count + padding) {
            const std::size_t size = count + count / 8 + padding;
            for (auto* column : {&x0, &y0, &x1, &y1}) column->resize(size);
            tags.resize(size);
        }
        if (!has_filters) return;
        categories.resize(tags.size());
        masks.resize(tags.size());
    }

    [[nodiscard]] std::size_t memory_bytes() const {
        return 4 * get_capacity_bytes(x0) + get_capacity_bytes(tags) + 2 * get_capacity_bytes(masks);
    }
};

/// Buffers pairs of tags as two columns, as the kernels write them, and passes them to `consumer` in batches.
struct pair_sink {
    static constexpr std::uint32_t flush_threshold = 1024;
    /// The maximum number of pairs in one call of `consumer`.
    static constexpr std::uint32_t max_flush_size = 256;
    /// The maximum number of boxes that one kernel call tests against their candidates.
    static constexpr std::uint32_t max_rows = 128;

    void reset(pair_callback next_consumer) {
        consumer = next_consumer;
        flushed_count = size = 0;
        is_stopped = false;
    }

    pair_callback consumer;
    std::uint64_t flushed_count = 0;  ///< Pairs flushed since `reset`.
    bool is_stopped = false;          ///< `consumer` returned false, and is not called again.
    std::uint32_t size = 0;
    std::array<std::uint32_t, flush_threshold + 16 * (max_rows + 2)> firsts, seconds;
};

}  // namespace quadscope::detail
