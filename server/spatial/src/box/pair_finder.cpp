#include "box/pair_finder.hpp"

#include <algorithm>

#include <quadscope/detail/append_pairs.hpp>

#include "box/box_prefetch.hpp"

namespace quadscope::detail {
namespace {

constexpr std::uint64_t work_per_pair = 16;
constexpr std::uint64_t max_candidates_per_call = 1024;
/// The batches of a subtree of up to this many boxes share one traversal from the root to find their neighbours.
constexpr std::uint32_t max_boxes_per_traversal = 512;
constexpr slot_range not_gathered{null_index, null_index};

constexpr std::size_t get_max_cached_pairs(std::size_t box_count) {
    return 8 * box_count + 4096;
}

/// The candidate lists of evenly spread boxes add up to about three entries for each box.
constexpr std::size_t get_max_cached_candidates(std::size_t box_count) {
    return 6 * box_count + 4096;
}

template <class T>
id_pair to_id_pair(const box_slot_view<T>& boxes, id_pair slots) {
    const std::uint32_t first = boxes.locations[slots.first].id, second = boxes.locations[slots.second].id;
    return {std::min(first, second), std::max(first, second)};
}

}  // namespace

template <class T>
bool pair_finder<T>::find(const box_slot_view<T>& boxes, std::span<const std::uint32_t> changed, std::uint64_t max_work,
                          pair_callback visitor) {
    const std::size_t count = boxes.store.nodes.front().count;
    // `has_resting_` stays false if the search fails.
    const bool had_resting = std::exchange(has_resting_, false);
    // Boxes that stopped moving stay in `awake_` until their number amortizes a rebuild of the cache.
    const bool keeps_resting = had_resting && awake_.size() <= 2 * changed.size() + count / 32;
    if (changed.size() * 3 >= count || (!keeps_resting && pair_count_ > get_max_cached_pairs(count))) {
        return find_all(boxes.store, max_work, visitor);
    }
    start_search(max_work);
    if (keeps_resting) {
        wake(boxes, changed);
    } else if (!rebuild_resting_cache(boxes, changed)) {
        // The sink is stopped only if the cache overflowed. `visitor` has not been called yet.
        return sink_.is_stopped && find_all(boxes.store, max_work, visitor);
    }
    has_resting_ = find_with_resting(boxes, visitor);
    return has_resting_;
}

template <class T>
bool pair_finder<T>::find_all(const box_store<T>& store, std::uint64_t max_work, pair_callback visitor) {
    start_search(max_work);
    moving_.pack_all(store);
    return join(moving_, visitor);
}

template <class T>
void pair_finder<T>::start_search(std::uint64_t max_work) {
    kernels_ = &box_kernels<T>::get_best_table();
    test_count_ = pair_count_ = 0;
    remaining_work_ = max_work;
}

template <class T>
bool pair_finder<T>::charge_work(std::uint64_t tests, std::uint64_t pairs) {
    const std::uint64_t work = tests + pairs * work_per_pair;
    if (work > remaining_work_) return false;
    remaining_work_ -= work;
    test_count_ += tests;
    return true;
}

template <class T>
bool pair_finder<T>::join(const packed_boxes<T>& boxes, pair_callback consumer) {
    sink_.reset(consumer);
    const bool is_complete = join_subtree(boxes, boxes.nodes().front());
    if (is_complete) kernels_->flush(sink_);
    pair_count_ += sink_.flushed_count;
    return is_complete && !sink_.is_stopped;
}

template <class T>
bool pair_finder<T>::join_subtree(const packed_boxes<T>& boxes, const node& subtree_root) {
    if (subtree_root.own_boxes.begin == subtree_root.end) return true;
    if (subtree_root.first_child != 0 && subtree_root.end - subtree_root.own_boxes.begin > max_boxes_per_traversal) {
        return join_own_boxes(boxes, subtree_root, false) &&
               std::ranges::all_of(std::span(boxes.nodes()).subspan(subtree_root.first_child, 4),
                                   [&](const node& child) { return join_subtree(boxes, child); });
    }
    boxes.find_overlapping_nodes(subtree_root.summary, subtree_root.own_boxes.begin, overlapping_);
    return std::ranges::all_of(overlapping_, [&](const node& current) {
        return current.own_boxes.end > subtree_root.end || join_own_boxes(boxes, current, true);
    });
}

/// Each batch gathers the later boxes that touch its bounds, and tests itself against itself and them.
template <class T>
bool pair_finder<T>::join_own_boxes(const packed_boxes<T>& boxes, const node& owner, bool has_overlapping) {
    const auto count_found_pairs = [&] { return sink_.flushed_count + sink_.size; };
    for (std::uint32_t begin = owner.own_boxes.begin; begin < owner.own_boxes.end; begin += pair_sink::max_rows) {
        const slot_range batch{begin, std::min(begin + pair_sink::max_rows, owner.own_boxes.end)};
        const box_summary<T> area = owner.first_child == 0 ? owner.summary : boxes.summarize_range(batch);
        if (!has_overlapping) boxes.find_overlapping_nodes(area, batch.end, overlapping_);
        ranges_.assign(1, batch);
        const std::size_t candidate_count = boxes.append_ranges(overlapping_, area, batch.end, ranges_);
        if (candidate_count == 0 && !can_collide(area.filter, area.filter)) continue;
        gathered_.ensure_capacity(batch.size() + candidate_count, boxes.columns().has_filters);
        const std::uint64_t end = kernels_->gather(boxes.columns(), ranges_, area.bounds, gathered_, 0);
        const std::uint64_t row_count = batch.size();
        if (!charge_work(row_count * end - row_count * (row_count + 1) / 2, 0)) return false;
        // Pairs are charged after each kernel call, so the candidates are processed in parts to bound the overrun.
        for (std::uint64_t part_begin = 0; part_begin < end; part_begin += max_candidates_per_call) {
            const std::uint64_t initial_pair_count = count_found_pairs(),
                                part_end = std::min(end, part_begin + max_candidates_per_call);
            kernels_->join(gathered_, batch.size(),
                           {static_cast<std::uint32_t>(part_begin), static_cast<std::uint32_t>(part_end)}, sink_);
            if (sink_.is_stopped || !charge_work(0, count_found_pairs() - initial_pair_count)) return false;
        }
    }
    return true;
}

template <class T>
bool pair_finder<T>::rebuild_resting_cache(const box_slot_view<T>& boxes, std::span<const std::uint32_t> changed) {
    sleep_states_.assign(boxes.locations.size(), sleep_state::resting);
    awake_.clear();
    last_nodes_.clear();
    resting_slots_.clear();
    resting_pairs_.clear();
    wake(boxes, changed);

    slots_to_pack_.clear();
    for (std::uint32_t slot = 0; slot < boxes.locations.size(); ++slot) {
        if (boxes.locations[slot].node != null_index && sleep_states_[slot] == sleep_state::resting)
            slots_to_pack_.push_back(slot);
    }
    resting_.pack(boxes, slots_to_pack_, tag_source::slot);
    neighbor_ranges_.assign(resting_.nodes().size(), not_gathered);
    neighbors_end_ = 0;
    const std::size_t max_size = get_max_cached_pairs(boxes.store.nodes.front().count);
    auto cache_pairs = [&](std::span<const id_pair> batch) {
        if (resting_slots_.size() + batch.size() > max_size) return false;
        append_pairs(resting_slots_, batch);
        return true;
    };
    if (!join(resting_, pair_callback(cache_pairs))) return false;
    // Refunds these pairs, because find_with_resting charges them again.
    remaining_work_ += resting_slots_.size() * work_per_pair;
    resting_pairs_.resize(resting_slots_.size());
    std::ranges::transform(resting_slots_, resting_pairs_.begin(),
                           [&](id_pair slots) { return to_id_pair(boxes, slots); });
    return true;
}

template <class T>
void pair_finder<T>::wake(const box_slot_view<T>& boxes, std::span<const std::uint32_t> changed) {
    sleep_states_.resize(boxes.locations.size(), sleep_state::resting);
    const std::size_t initial_awake_count = awake_.size();
    for (const auto slot : changed) {
        if (std::exchange(sleep_states_[slot], sleep_state::awake) == sleep_state::resting) awake_.push_back(slot);
    }
    if (awake_.size() == initial_awake_count) return;
    last_nodes_.resize(awake_.size(), null_index);
    std::size_t kept_count = 0;
    for (std::size_t index = 0; index < resting_slots_.size(); ++index) {
        const id_pair slots = resting_slots_[kept_count] = resting_slots_[index];
        resting_pairs_[kept_count] = resting_pairs_[index];
        kept_count += int{sleep_states_[slots.first] == sleep_state::resting} &
                      int{sleep_states_[slots.second] == sleep_state::resting};
    }
    resting_slots_.resize(kept_count);
    resting_pairs_.resize(kept_count);
}

template <class T>
bool pair_finder<T>::find_with_resting(const box_slot_view<T>& boxes, pair_callback visitor) {
    pair_count_ = resting_pairs_.size();
    if (!charge_work(0, resting_pairs_.size())) return false;
    // In small batches, so that a visitor's second pass over one stays in the L1 cache.
    for (std::span<const id_pair> remaining = resting_pairs_; !remaining.empty();) {
        const auto batch = remaining.first(std::min<std::size_t>(remaining.size(), pair_sink::max_flush_size));
        if (!visitor(batch)) return false;
        remaining = remaining.subspan(batch.size());
    }
    if (!probe_resting(boxes, visitor)) return false;
    moving_.pack(boxes, slots_to_pack_, tag_source::id);
    return join(moving_, visitor);
}

template <class T>
slot_range pair_finder<T>::gather_resting_candidates(const box<T>& area) {
    ranges_.clear();
    // The candidates are cached for awake boxes with any filter.
    const box_summary<T> summary{area, {~0U, ~0U}};
    resting_.find_overlapping_nodes(summary, 0, overlapping_);
    neighbors_.ensure_capacity(neighbors_end_ + resting_.append_ranges(overlapping_, summary, 0, ranges_),
                               resting_.columns().has_filters);
    return {neighbors_end_, kernels_->gather(resting_.columns(), ranges_, area, neighbors_, neighbors_end_)};
}

/// Also leaves the awake boxes that still exist in `slots_to_pack_`.
template <class T>
bool pair_finder<T>::probe_resting(const box_slot_view<T>& boxes, pair_callback visitor) {
    std::array<id_pair, pair_sink::max_flush_size> hits;
    auto forward_hits = [&](std::span<const id_pair> batch) {
        // A hit is stale if the resting box was woken after it was packed.
        std::size_t hit_count = 0;
        for (const id_pair& slots : batch) {
            const bool is_valid = sleep_states_[slots.first] != sleep_states_[slots.second];
            hits[hit_count] = to_id_pair(boxes, slots);
            hit_count += is_valid ? 1 : 0;
        }
        pair_count_ += hit_count;
        return charge_work(0, hit_count) && (hit_count == 0 || visitor({hits.data(), hit_count}));
    };
    sink_.reset(pair_callback(forward_hits));
    slots_to_pack_.clear();
    std::uint64_t tests = 0;
    probes_.clear();
    const auto run_probes = [&] {
        if (!charge_work(std::exchange(tests, 0), 0)) return false;
        kernels_->test_probes(neighbors_, probes_, sink_);
        kernels_->flush(sink_);
        probes_.clear();
        return !sink_.is_stopped;
    };

    const std::size_t max_cached_candidates = get_max_cached_candidates(boxes.store.nodes.front().count);
    for (std::size_t index = 0; index < awake_.size(); ++index) {
        if (const std::size_t later_index = index + 16; later_index < awake_.size())
            prefetch_box(boxes.store, boxes.locations[awake_[later_index]]);
        const std::uint32_t slot = awake_[index];
        if (boxes.locations[slot].node == null_index) continue;
        slots_to_pack_.push_back(slot);
        const box<T> bounds = boxes.get_box(slot);
        std::uint32_t& last_node = last_nodes_[index];
        if (last_node == null_index || !contains(resting_.loose_bounds(last_node), bounds)) {
            last_node = resting_.find_containing_node(bounds);
            if (resting_.nodes()[last_node].first_child != 0) last_node = null_index;
        }
        slot_range candidates = last_node == null_index ? not_gathered : neighbor_ranges_[last_node];
        if (candidates.begin == null_index) {
            if (neighbors_end_ > max_cached_candidates) last_node = null_index;
            // Candidates are not cached if the box exceeds a batch's bounds or the cache is full.
            candidates = gather_resting_candidates(last_node == null_index ? bounds : resting_.loose_bounds(last_node));
            if (last_node != null_index) {
                neighbor_ranges_[last_node] = candidates;
                neighbors_end_ = (candidates.end / box_columns<T>::padding + 1) * box_columns<T>::padding;
            }
        }
        probes_.push_back({bounds, slot, boxes.get_filter(slot), candidates});
        tests += candidates.size();
        if ((last_node == null_index || tests > max_candidates_per_call * pair_sink::max_rows) && !run_probes())
            return false;
    }
    return run_probes();
}

template <class T>
std::size_t pair_finder<T>::memory_bytes() const {
    return sizeof *this + get_capacity_bytes(overlapping_) + get_capacity_bytes(ranges_) + gathered_.memory_bytes() +
           moving_.memory_bytes() + resting_.memory_bytes() + get_capacity_bytes(resting_slots_) +
           get_capacity_bytes(resting_pairs_) + get_capacity_bytes(sleep_states_) + get_capacity_bytes(awake_) +
           get_capacity_bytes(last_nodes_) + neighbors_.memory_bytes() + get_capacity_bytes(neighbor_ranges_) +
           get_capacity_bytes(slots_to_pack_) + get_capacity_bytes(probes_);
}

template class pair_finder<float>;
template class pair_finder<double>;

}  // namespace quadscope::detail
