#pragma once

#include "box/packed_boxes.hpp"
#include "simd/box_kernels.hpp"

namespace quadscope::detail {

/// Finds a tree's touching pairs. If at least 1/3 of the boxes changed, it searches all boxes. Otherwise it caches the
/// unchanged (resting) boxes with their pairs, and tests only the changed (awake) boxes, against each other and against
/// the resting ones. Memory is linear in the box count: if the pairs exceed the cache, every call is a full search.
template <class T>
class pair_finder {
public:
    /// `changed` lists the slots that were filled, updated or freed since the last call.
    bool find(const box_slot_view<T>& boxes, std::span<const std::uint32_t> changed, std::uint64_t max_work,
              pair_callback visitor);
    /// A full search, which neither reads nor updates the cache of resting boxes.
    bool find_all(const box_store<T>& store, std::uint64_t max_work, pair_callback visitor);
    void invalidate_cache() { has_resting_ = false; }

    /// Returns the number of box tests in the last search.
    [[nodiscard]] std::uint64_t test_count() const { return test_count_; }
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    using node = typename packed_boxes<T>::node;
    enum class sleep_state : std::uint8_t { resting, awake };

    void start_search(std::uint64_t max_work);

    // Each of these returns false once the work is over the limit, or the sink's consumer has returned false.
    bool charge_work(std::uint64_t tests, std::uint64_t pairs);
    bool join(const packed_boxes<T>& boxes, pair_callback consumer);
    bool join_subtree(const packed_boxes<T>& boxes, const node& subtree_root);
    bool join_own_boxes(const packed_boxes<T>& boxes, const node& owner, bool has_overlapping);
    bool rebuild_resting_cache(const box_slot_view<T>& boxes, std::span<const std::uint32_t> changed);
    bool find_with_resting(const box_slot_view<T>& boxes, pair_callback visitor);
    bool probe_resting(const box_slot_view<T>& boxes, pair_callback visitor);

    void wake(const box_slot_view<T>& boxes, std::span<const std::uint32_t> changed);
    slot_range gather_resting_candidates(const box<T>& area);

    const box_kernels<T>* kernels_ = nullptr;
    std::uint64_t test_count_ = 0, remaining_work_ = 0;
    std::uint64_t pair_count_ = 0;  ///< Found by the last search, up to where it ended.
    pair_sink sink_;
    std::vector<node> overlapping_;
    std::vector<slot_range> ranges_;
    box_columns<T> gathered_;
    packed_boxes<T> moving_;

    bool has_resting_ = false;
    packed_boxes<T> resting_;                             ///< Still includes the boxes woken since packing.
    std::vector<id_pair> resting_slots_, resting_pairs_;  ///< The same pairs, as slots and as ids.
    std::vector<sleep_state> sleep_states_;               ///< By slot.
    std::vector<std::uint32_t> awake_, last_nodes_;       ///< Awake slots, and each one's last node in `resting_`.
    /// For each node of `resting_` that an awake box has entered, the resting boxes that touch its loose bounds.
    box_columns<T> neighbors_;
    std::vector<slot_range> neighbor_ranges_;
    std::uint32_t neighbors_end_ = 0;

    std::vector<std::uint32_t> slots_to_pack_;
    std::vector<probe<T>> probes_;
};

}  // namespace quadscope::detail
