#pragma once

#include "box/box_columns.hpp"

namespace quadscope::detail {

/// A box to test against a range of candidates.
template <class T>
struct probe {
    box<T> bounds;
    std::uint32_t tag;
    collision_filter filter;
    slot_range candidates;
};

/// The kernels of the pair search.
template <class T>
struct box_kernels {
    /// Returns the bounding box of `range`, which must not be empty.
    box<T> (*hull)(const box_columns<T>& boxes, slot_range range);
    /// Copies the boxes in `ranges` that touch `area` to `to` at `offset`, in order, and returns the end offset. One
    /// vector of sentinel boxes, which touch nothing, follows them. `to` must have capacity for all boxes in `ranges`.
    std::uint32_t (*gather)(const box_columns<T>& from, std::span<const slot_range> ranges, const box<T>& area,
                            box_columns<T>& to, std::uint32_t offset);
    /// Tests each of the first `row_count` gathered boxes against the later candidates, which must start on a vector
    /// boundary.
    void (*join)(const box_columns<T>& gathered, std::uint32_t row_count, slot_range candidates, pair_sink& sink);
    /// Each probe's `candidates` must be a range that `gather` wrote.
    void (*test_probes)(const box_columns<T>& gathered, std::span<const probe<T>> probes, pair_sink& sink);
    /// Passes what the sink holds to its consumer, with the smaller tag first.
    void (*flush)(pair_sink& sink);
    /// Copies the boxes, ids and filters of the `selected` chunks to the start of `to`, in order. `to` must have
    /// capacity for all.
    void (*copy_chunks)(const box_chunks<T>& chunks, std::span<const std::uint32_t> selected, box_columns<T>& to);

    static const box_kernels& get_best_table();
};

}  // namespace quadscope::detail
