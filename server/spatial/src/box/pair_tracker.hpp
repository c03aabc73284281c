#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <quadscope/box_types.hpp>
#include <quadscope/detail/box_vector.hpp>

namespace quadscope::detail {

/// Compares the pairs of one search with those of the previous one, as multisets.
class pair_tracker {
public:
    void discard_pending() { pending_.clear(); }
    void add_pending(std::span<const id_pair> pairs);
    /// Replaces `began` and `ended` by the sorted differences, and makes the pending pairs the previous ones.
    void commit_pending(std::vector<id_pair>& began, std::vector<id_pair>& ended);

    [[nodiscard]] std::size_t memory_bytes() const {
        return sizeof *this + get_capacity_bytes(previous_) + get_capacity_bytes(pending_) +
               get_capacity_bytes(scratch_);
    }

private:
    void sort_pending();

    /// A key has a pair's first id in its high half. `previous_` is sorted.
    box_vector<std::uint64_t> previous_, pending_, scratch_;
};

}  // namespace quadscope::detail
