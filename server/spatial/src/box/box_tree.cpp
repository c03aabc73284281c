#include <algorithm>
#include <cmath>

#include <quadscope/box_tree.hpp>
#include <quadscope/detail/append_pairs.hpp>

#include "box/box_placement.hpp"
#include "box/box_prefetch.hpp"
#include "box/box_validation.hpp"
#include "box/pair_finder.hpp"
#include "box/pair_tracker.hpp"
#include "common/robust_bounds.hpp"
#include "common/validation.hpp"

namespace quadscope {
namespace {

using detail::null_index;
using detail::to_center_extent;

/// Arrays with at most this many entries are not shrunk.
constexpr std::size_t min_entries_to_shrink = 1024;
/// Uniformly distributed boxes never reach this depth, so reaching it indicates that the world is far too large.
constexpr unsigned refit_depth = 16;

}  // namespace

template <class T>
box_tree<T>::box_tree(const options& initial_options) : options_(initial_options) {
    detail::validate_options(
        point_options<T>{initial_options.world, initial_options.capacity, initial_options.max_depth});
    world_ = detail::make_world<T>(initial_options.world.value_or(box<T>{0, 0, 1, 1}), 1);
    reset_nodes(store_, world_, options_.max_depth);
}

template <class T>
box_tree<T>::box_tree(box_tree&& other) noexcept = default;
template <class T>
box_tree<T>& box_tree<T>::operator=(box_tree&& other) noexcept = default;
template <class T>
box_tree<T>::~box_tree() = default;

template <class T>
inline void box_tree<T>::validate_handle(handle item) const {
    if (!contains(item)) detail::throw_stale_handle(item.slot, item.serial);
}

template <class T>
inline void box_tree<T>::mark_changed(std::uint32_t slot) {
    if (is_changed_[slot] != 0) return;
    changed_slots_.push_back(slot);
    is_changed_[slot] = 1;
}

template <class T>
void box_tree<T>::enable_filters_for(const collision_filter& filter) {
    if (filter == collision_filter{} || store_.chunks.has_filters()) return;
    constexpr std::uint32_t category = collision_filter{}.category;
    store_.group_categories.assign(store_.groups.size(), {category, category, category, category});
    store_.chunks.enable_filters();
    if (finder_) finder_->invalidate_cache();
}

/// Ensures that `count` boxes can be inserted without an allocation in the arrays that are indexed by slot.
template <class T>
void box_tree<T>::reserve_slots(std::size_t count) {
    if (this->size() + count > detail::max_box_count) detail::throw_too_many_boxes(this->size() + count);
    const std::size_t slot_count = std::max(locations_.size(), this->size() + count);
    detail::ensure_capacity(locations_, slot_count);
    detail::ensure_capacity(is_changed_, slot_count);
    detail::ensure_capacity(changed_slots_, std::min(slot_count, changed_slots_.size() + count));
}

template <class T>
box_handle box_tree<T>::acquire_slot(std::uint32_t id) {
    if (free_slot_ == null_index) {
        if (locations_.size() >= detail::max_box_count) detail::throw_too_many_boxes(locations_.size() + 1);
        free_slot_ = static_cast<std::uint32_t>(locations_.size());
        locations_.push_back({});
        is_changed_.push_back(0);
    }
    const std::uint32_t slot = std::exchange(free_slot_, locations_[free_slot_].storage_index);
    last_serial_ = detail::get_next_serial(last_serial_);
    locations_[slot] = {.serial = last_serial_, .id = id};
    mark_changed(slot);
    return {slot, last_serial_};
}

template <class T>
box_handle box_tree<T>::insert(const box<T>& bounds, std::uint32_t id, const collision_filter& filter) {
    detail::validate_box(bounds);
    enable_filters_for(filter);
    const handle inserted = insert_valid_box(bounds, id, filter);
    refit_world_if_needed();
    return inserted;
}

template <class T>
box_handle box_tree<T>::insert_valid_box(const box<T>& bounds, std::uint32_t id, const collision_filter& filter) {
    const handle inserted = acquire_slot(id);
    const auto extent = to_center_extent(bounds);
    const std::uint32_t index = descend_and_count(0, extent);
    grow_search_bounds(store_, index, bounds);
    link_and_split({bounds, id, inserted.slot, filter}, index);
    count_if_misplaced(extent, index);
    return inserted;
}

template <class T>
void box_tree<T>::update(handle item, const box<T>& bounds) {
    validate_handle(item);
    detail::validate_box(bounds);
    detail::prefetch_later_slot(store_, locations_, item.slot);
    mark_changed(item.slot);
    const detail::box_location location = locations_[item.slot];
    const auto extent = to_center_extent(bounds);
    const node& current_node = store_.nodes[location.node];
    // Except in the root, `covered_half_extent` is at most `half_side`, so this implies fits_node.
    const bool stays_in_node = detail::is_within_both(extent.center, current_node.cell, world_.bounds) &&
                               extent.half_extent <= current_node.covered_half_extent &&
                               !fits_child(extent, current_node);
    if (stays_in_node) {
        store_.chunks.set_box(location.storage_index, bounds);
    } else {
        relocate(item.slot, bounds, extent);
    }
}

template <class T>
void box_tree<T>::set_collision_filter(handle item, const collision_filter& filter) {
    validate_handle(item);
    enable_filters_for(filter);
    mark_changed(item.slot);
    store_.chunks.set_filter(locations_[item.slot].storage_index, filter);
    add_node_category(store_, locations_[item.slot].node, filter.category);
}

template <class T>
collision_filter box_tree<T>::get_collision_filter(handle item) const {
    validate_handle(item);
    return store_.chunks.get_filter(locations_[item.slot].storage_index);
}

template <class T>
void box_tree<T>::relocate(std::uint32_t slot, const box<T>& bounds, const center_extent& extent) {
    auto& nodes = store_.nodes;
    const detail::box_location location = locations_[slot];
    const std::uint32_t old_node = location.node;
    // Most boxes move to an adjacent cell, whose node is often adjacent in memory.
    for (const std::uint32_t neighbor_node : {old_node - 2, old_node - 1, old_node + 1, old_node + 2}) {
        if (neighbor_node < nodes.size()) hwy::Prefetch(&nodes[neighbor_node]);
    }
    detail::prefetch_for_unlink(store_, location);
    std::uint32_t subtree_root = old_node;
    for (; !fits_node(extent, nodes[subtree_root]); subtree_root = nodes[subtree_root].parent)
        --nodes[subtree_root].count;
    --nodes[subtree_root].count;
    for (auto ancestor = nodes[subtree_root].parent;
         ancestor != null_index && nodes[ancestor].max_half_extent < extent.half_extent;
         ancestor = nodes[ancestor].parent) {
        nodes[ancestor].max_half_extent = extent.half_extent;
    }
    const std::uint32_t new_node = descend_and_count(subtree_root, extent);
    if (!quadscope::contains(world_.bounds, extent.center)) {
        grow_search_bounds(store_, new_node, bounds);
    } else if (extent.half_extent > nodes[new_node].covered_half_extent) {
        cover_cell(store_, new_node, world_.bounds);
    }
    if (new_node == old_node) {
        store_.chunks.set_box(location.storage_index, bounds);
    } else {
        const stored_box item{bounds, location.id, slot, store_.chunks.get_filter(location.storage_index)};
        unlink(slot);
        link_and_split(item, new_node);
        ++counters_.relocated;
        merge_upward(old_node);
    }
    count_if_misplaced(extent, locations_[slot].node);
    refit_world_if_needed();
}

template <class T>
void box_tree<T>::erase_slot(std::uint32_t slot) {
    const std::uint32_t node_index = locations_[slot].node;
    unlink(slot);
    locations_[slot] = {.storage_index = std::exchange(free_slot_, slot)};
    for (auto index = node_index; index != null_index; index = store_.nodes[index].parent) --store_.nodes[index].count;
    merge_upward(node_index);
}

template <class T>
void box_tree<T>::remove(handle item) {
    validate_handle(item);
    detail::prefetch_later_removal(store_, locations_, item.slot);
    mark_changed(item.slot);
    erase_slot(item.slot);

    if (this->size() == 0 && locations_.capacity() > min_entries_to_shrink) {
        box_tree empty_tree(options_);
        empty_tree.last_serial_ = last_serial_;
        empty_tree.counters_ = counters_;
        empty_tree.tracker_ = std::move(tracker_);
        *this = std::move(empty_tree);
    } else if (const auto free_group_count = free_groups_.size(); free_group_count > min_entries_to_shrink &&
                                                                  free_group_count * 5 > store_.nodes.size() &&
                                                                  free_group_count * 32 > locations_.size()) {
        // Over 80 % of the nodes are free, and they account for a significant share of the memory.
        rebuild(world_);
        store_.chunks.shrink_to_fit();
        free_groups_.shrink_to_fit();
    }
}

template <class T>
void box_tree<T>::clear() {
    store_.chunks.reset(0);
    locations_.clear();
    is_changed_.clear();
    changed_slots_.clear();
    free_slot_ = null_index;
    reset_nodes(store_, world_, options_.max_depth);
    free_groups_.clear();
    misplaced_count_ = 0;
    if (finder_) finder_->invalidate_cache();
}

template <class T>
HWY_INLINE void box_tree<T>::link(const stored_box& item, std::uint32_t index) {
    locations_[item.slot].storage_index = store_.chunks.add(store_.get_own_boxes(index), item);
    locations_[item.slot].node = index;
    add_node_category(store_, index, item.filter.category);
}

template <class T>
HWY_INLINE void box_tree<T>::unlink(std::uint32_t slot) {
    const detail::box_location location = locations_[slot];
    locations_[store_.chunks.remove(store_.get_own_boxes(location.node), location.storage_index)].storage_index =
        location.storage_index;
}

/// Updates `count` and `max_half_extent` from `subtree_root` down, and returns the deepest node that fits the box.
template <class T>
inline std::uint32_t box_tree<T>::descend_and_count(std::uint32_t subtree_root, const center_extent& extent) {
    for (std::uint32_t index = subtree_root;;) {
        node& current = store_.nodes[index];
        ++current.count;
        current.max_half_extent = std::max(current.max_half_extent, extent.half_extent);
        if (!fits_child(extent, current)) return index;
        index = current.first_child + quadrant_of(extent.center, current.split);
    }
}

template <class T>
inline void box_tree<T>::link_and_split(const stored_box& item, std::uint32_t index) {
    link(item, index);
    if (store_.nodes[index].is_leaf() && should_split(store_.nodes[index], options_)) split(index);
}

template <class T>
void box_tree<T>::split(std::uint32_t index) {
    auto& nodes = store_.nodes;
    if (free_groups_.empty()) free_groups_.push_back(append_node_group(store_));
    const std::uint32_t first = free_groups_.back();
    free_groups_.pop_back();
    attach_children(store_, index, first);
    ++counters_.splits;
    store_.chunks.drain(std::exchange(store_.get_own_boxes(index), {}), [&](const stored_box& item) {
        const auto extent = to_center_extent(item.bounds);
        if (!fits_child(extent, nodes[index])) return link(item, index);
        const std::uint32_t child = first + quadrant_of(extent.center, nodes[index].split);
        ++nodes[child].count;
        nodes[child].max_half_extent = std::max(nodes[child].max_half_extent, extent.half_extent);
        store_.set_search_bounds(child, hull(store_.get_search_bounds(child), item.bounds));
        link(item, child);
    });
    for (std::uint32_t child = first; child < first + 4; ++child) {
        if (should_split(nodes[child], options_)) split(child);
    }
}

template <class T>
void box_tree<T>::merge_upward(std::uint32_t start_node) {
    auto& nodes = store_.nodes;
    // The children of a node with `count <= capacity` are leaves, because each was merged when it met that condition.
    for (auto index = nodes[start_node].is_leaf() ? nodes[start_node].parent : start_node;
         index != null_index && nodes[index].count <= options_.capacity; index = nodes[index].parent) {
        const std::uint32_t first = nodes[index].first_child;
        store_.set_first_child(index, 0);
        T max_half_extent = 0;
        const auto update_max_half_extent = [&](const stored_box& item) {
            max_half_extent = std::max(max_half_extent, to_center_extent(item.bounds).half_extent);
        };
        store_.chunks.for_each(store_.get_own_boxes(index), update_max_half_extent);
        for (unsigned child = 0; child < 4; ++child) {
            store_.chunks.drain(store_.get_own_boxes(first + child), [&](const stored_box& item) {
                update_max_half_extent(item);
                link(item, index);
            });
        }
        nodes[index].max_half_extent = max_half_extent;
        nodes[index].covered_half_extent = std::min(nodes[index].covered_half_extent, max_half_extent);
        free_groups_.push_back(first);
        store_.nodes_by_depth[nodes[index].depth + 1] -= 4;
        ++counters_.merges;
    }
}

template <class T>
inline void box_tree<T>::count_if_misplaced(const center_extent& extent, std::uint32_t index) {
    if (options_.world) return;
    const bool is_deep = store_.nodes[index].depth >= std::min(options_.max_depth, refit_depth);
    if (is_deep || !quadscope::contains(world_.bounds, extent.center)) ++misplaced_count_;
}

/// Refits the world and rebuilds the tree once `misplaced_count_` is large enough to amortize the rebuild.
template <class T>
void box_tree<T>::refit_world_if_needed() {
    if (misplaced_count_ <= options_.capacity + locations_.size() / 8) return;
    const auto get_center = [&](std::size_t slot) {
        constexpr T nan = std::numeric_limits<T>::quiet_NaN();
        return locations_[slot].node == null_index ? point<T>{nan, nan}
                                                   : center_of(store_.chunks.get_box(locations_[slot].storage_index));
    };
    const std::size_t slot_count = locations_.size();
    const box<T> centers = detail::compute_robust_bounds(slot_count, get_center,
                                                         detail::estimate_outlier_fence<T>(slot_count, get_center));
    // Coincident boxes reach the depth limit in any world, so refitting would not help.
    if (const T half_side = half_side_of(centers);
        quadscope::contains(world_.bounds, centers) && (half_side == 0 || half_side > world_.half_side / 2)) {
        misplaced_count_ = 0;
        return;
    }
    rebuild(detail::fit_world(centers));
}

template <class T>
bool box_tree<T>::pairs(std::vector<id_pair>& out, std::uint64_t max_work) {
    const std::size_t initial_size = out.size();
    const auto append_batch = [&out](std::span<const id_pair> batch) { detail::append_pairs(out, batch); };
    const bool is_complete = visit_pairs(append_batch, max_work);
    if (!is_complete) out.resize(initial_size);
    return is_complete;
}

template <class T>
bool box_tree<T>::find_pair_changes(std::vector<id_pair>& began, std::vector<id_pair>& ended, std::uint64_t max_work) {
    if (!tracker_) tracker_ = std::make_unique<detail::pair_tracker>();
    tracker_->discard_pending();
    if (!visit_pairs([this](std::span<const id_pair> batch) { tracker_->add_pending(batch); }, max_work)) return false;
    tracker_->commit_pending(began, ended);
    return true;
}

template <class T>
bool box_tree<T>::find_pairs(detail::pair_callback visitor, std::uint64_t max_work) {
    if (!finder_) finder_ = std::make_unique<detail::pair_finder<T>>();
    const bool is_complete = finder_->find({store_, locations_}, changed_slots_, max_work, visitor);
    counters_.pair_tests += finder_->test_count();
    if (changed_slots_.size() > is_changed_.size() / 32) {
        std::ranges::fill(is_changed_, std::uint8_t{0});
    } else {
        for (const auto slot : changed_slots_) is_changed_[slot] = 0;
    }
    changed_slots_.clear();
    return is_complete;
}

template <class T>
std::size_t box_tree<T>::memory_bytes() const {
    using detail::get_capacity_bytes;
    return box_index<T>::memory_bytes() + get_capacity_bytes(locations_) + get_capacity_bytes(free_groups_) +
           get_capacity_bytes(is_changed_) + get_capacity_bytes(changed_slots_) +
           (finder_ ? finder_->memory_bytes() : 0) + (tracker_ ? tracker_->memory_bytes() : 0);
}

template class box_tree<float>;
template class box_tree<double>;

}  // namespace quadscope
