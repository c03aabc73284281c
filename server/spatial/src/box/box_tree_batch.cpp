// The members of box_tree that insert or rearrange many boxes at once.
#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

#include <quadscope/box_tree.hpp>

#include "box/box_layout.hpp"
#include "box/box_placement.hpp"
#include "box/box_prefetch.hpp"
#include "box/box_validation.hpp"
#include "common/robust_bounds.hpp"
#include "simd/box_build_kernels.hpp"

namespace quadscope {
namespace {

using detail::box_store;
using detail::box_vector;

/// A batch rebuilds the tree if it has at least one box for this many that are stored.
constexpr std::size_t max_stored_boxes_per_new_box = 4;

/// Returns the bounds of the boxes' centres. Throws std::invalid_argument for an invalid box.
template <class T>
box<T> validate_and_bound_centers(std::span<const box<T>> boxes) {
    if (const auto centers = detail::box_build_kernels<T>::get_best_table().compute_center_bounds(boxes))
        return *centers;
    const auto invalid = std::ranges::find_if_not(boxes, detail::is_valid_box<T>);
    detail::throw_invalid_box("boxes[" + std::to_string(invalid - boxes.begin()) + "]", to_double(*invalid));
}

/// `centers` must be the bounds of the centres of `boxes`.
template <class T>
detail::box_world<T> fit_world_without_outliers(std::span<const box<T>> boxes, const box<T>& centers) {
    const auto get_center = [&](std::size_t index) { return center_of(boxes[index]); };
    const box<T> fence = detail::estimate_outlier_fence<T>(boxes.size(), get_center);
    return detail::fit_world(contains(fence, centers) ? centers
                                                      : detail::compute_robust_bounds(boxes.size(), get_center, fence));
}

/// Gives each node of `layout` consecutive chunks, and moves the nodes to `store`, whose boxes are then undefined.
/// Returns each node's first storage index. If an allocation fails, `store` is unchanged.
template <class T>
box_vector<std::uint32_t> adopt_layout(box_store<T>& store, box_store<T>& layout) {
    box_vector<std::uint32_t> cursors(layout.nodes.size());
    layout.group_categories.assign(store.chunks.has_filters() ? layout.groups.size() : 0, {});
    std::uint32_t chunk_count = 0;
    for (std::uint32_t index = 0; index < cursors.size(); ++index) {
        cursors[index] = chunk_count * detail::chunk_lanes;
        chunk_count += layout.get_own_boxes(index).get_chunk_count();
    }
    store.chunks.reset(chunk_count);
    layout.chunks = std::move(store.chunks);
    store = std::move(layout);
    for (std::uint32_t index = 0; index < cursors.size(); ++index) {
        detail::box_list& list = store.get_own_boxes(index);
        if (list.size > 0) list = store.chunks.link_range(cursors[index] / detail::chunk_lanes, list.size);
    }
    return cursors;
}

/// Computes the search bounds, `max_half_extent` and categories of new nodes, whose children follow their parents.
template <class T>
void summarize_subtrees(box_store<T>& store) {
    const auto& kernels = detail::box_build_kernels<T>::get_best_table();
    for (auto index = static_cast<std::uint32_t>(store.nodes.size()); index-- > 0;) {
        detail::box_node<T>& node = store.nodes[index];
        auto [bounds, max_half_extent] = kernels.compute_list_extent(store.chunks, store.get_own_boxes(index));
        for (auto child = node.first_child; !node.is_leaf() && child < node.first_child + 4; ++child) {
            bounds = hull(bounds, store.get_search_bounds(child));
            max_half_extent = std::max(max_half_extent, store.nodes[child].max_half_extent);
        }
        node.max_half_extent = max_half_extent;
        store.set_search_bounds(index, bounds);
        if (!store.chunks.has_filters()) continue;
        store.chunks.for_each(store.get_own_boxes(index), [&](const detail::stored_box<T>& item) {
            add_node_category(store, index, item.filter.category);
        });
    }
}

}  // namespace

template <class T>
void box_tree<T>::insert_batch(std::span<const box<T>> boxes, std::span<const std::uint32_t> ids,
                               std::vector<box_handle>& handles) {
    if (boxes.size() != ids.size()) {
        throw std::invalid_argument("boxes and ids must have the same size, got " + std::to_string(boxes.size()) +
                                    " and " + std::to_string(ids.size()));
    }
    if (boxes.empty()) return handles.clear();
    const box<T> centers = validate_and_bound_centers(boxes);
    reserve_slots(boxes.size());
    handles.reserve(boxes.size());
    if (boxes.size() * max_stored_boxes_per_new_box < this->size()) return insert_each(boxes, ids, handles);

    const std::size_t old_node_count = this->shape().nodes;
    rebuild(options_.world ? std::optional(world_) : std::nullopt, {boxes, ids, centers, &handles});
    counters_.splits += (std::max(store_.nodes.size(), old_node_count) - old_node_count) / 4;
}

/// Allocates only while the tree is consistent, so that it can remove the inserted boxes if an allocation fails.
template <class T>
void box_tree<T>::insert_each(std::span<const box<T>> boxes, std::span<const std::uint32_t> ids,
                              std::vector<handle>& handles) {
    std::vector<handle> inserted;
    inserted.reserve(boxes.size());
    const auto old_counters = counters_;
    const std::size_t old_misplaced_count = misplaced_count_;
    try {
        for (std::size_t index = 0; index < boxes.size(); ++index) {
            // An insert splits at most one node on each level, and a split takes at most four more chunks.
            reserve_node_groups(store_, options_.max_depth);
            free_groups_.reserve(store_.groups.capacity());
            store_.chunks.reserve_additional(4 * options_.max_depth + 1);
            inserted.push_back(insert_valid_box(boxes[index], ids[index], {}));
        }
        refit_world_if_needed();
    } catch (...) {
        for (const handle item : inserted) erase_slot(item.slot);
        counters_ = old_counters;
        misplaced_count_ = old_misplaced_count;
        throw;
    }
    handles.assign(inserted.begin(), inserted.end());
}

/// Builds the nodes for the stored boxes and those of `batch`, in `world` or else in a fitted world. If an allocation
/// fails, nothing changes.
template <class T>
void box_tree<T>::rebuild(std::optional<detail::box_world<T>> world, const new_boxes& batch) {
    // The stored boxes come first.
    const std::size_t old_count = this->size();
    box_vector<box<T>> combined_boxes;
    box_vector<std::uint32_t> old_slots;
    box_vector<collision_filter> old_filters;
    std::span<const box<T>> boxes = batch.boxes;
    if (old_count > 0) {
        combined_boxes.reserve(old_count + batch.boxes.size());
        old_slots.reserve(old_count);
        store_.chunks.for_each([&](const stored_box& item) {
            combined_boxes.push_back(item.bounds);
            old_slots.push_back(item.slot);
            if (store_.chunks.has_filters()) old_filters.push_back(item.filter);
        });
        combined_boxes.insert(combined_boxes.end(), batch.boxes.begin(), batch.boxes.end());
        boxes = combined_boxes;
    }
    if (!world)
        world = fit_world_without_outliers(boxes, old_count > 0 ? validate_and_bound_centers(boxes) : batch.centers);

    box_store<T> layout;
    reset_nodes(layout, *world, options_.max_depth);
    const auto box_nodes = build_box_layout(layout, options_, boxes);
    auto cursors = adopt_layout(store_, layout);
    // Nothing below allocates.
    world_ = *world;
    free_groups_.clear();
    misplaced_count_ = 0;

    const auto store_box = [&](std::size_t index, handle item, std::uint32_t id, const collision_filter& filter) {
        constexpr std::size_t prefetch_distance = 16;
        if (index + prefetch_distance < boxes.size())
            prefetch_chunk(store_.chunks, cursors[box_nodes[index + prefetch_distance]] / detail::chunk_lanes);
        const std::uint32_t node_index = box_nodes[index], storage_index = cursors[node_index]++;
        store_.chunks.set_item(storage_index, {boxes[index], id, item.slot, filter});
        locations_[item.slot] = {node_index, storage_index, item.serial, id};
    };
    for (std::size_t index = 0; index < old_count; ++index) {
        const detail::box_location& location = locations_[old_slots[index]];
        store_box(index, {old_slots[index], location.serial}, location.id,
                  old_filters.empty() ? collision_filter{} : old_filters[index]);
    }
    if (batch.handles != nullptr) {
        batch.handles->resize(batch.boxes.size());
        acquire_slots(*batch.handles);
        const handle* const handles = batch.handles->data();
        for (std::size_t index = 0; index < batch.boxes.size(); ++index)
            store_box(old_count + index, handles[index], batch.ids[index], {});
    }
    summarize_subtrees(store_);
}

/// Returns the handles that as many calls of `acquire_slot` would. The caller must set their locations.
template <class T>
void box_tree<T>::acquire_slots(std::span<handle> handles) {
    for (; !handles.empty() && free_slot_ != detail::null_index; handles = handles.subspan(1))
        handles.front() = acquire_slot(0);
    const auto first_slot = static_cast<std::uint32_t>(locations_.size());
    locations_.resize(first_slot + handles.size());
    is_changed_.resize(locations_.size(), 1);
    changed_slots_.resize(changed_slots_.size() + handles.size());
    const auto changed = std::span(changed_slots_).last(handles.size());
    std::uint32_t serial = last_serial_;
    for (std::uint32_t index = 0; index < handles.size(); ++index) {
        serial = detail::get_next_serial(serial);
        changed[index] = first_slot + index;
        handles[index] = {first_slot + index, serial};
    }
    last_serial_ = serial;
}

template void box_tree<float>::insert_batch(std::span<const box<float>>, std::span<const std::uint32_t>,
                                            std::vector<box_handle>&);
template void box_tree<float>::rebuild(std::optional<detail::box_world<float>>, const new_boxes&);
template void box_tree<double>::insert_batch(std::span<const box<double>>, std::span<const std::uint32_t>,
                                             std::vector<box_handle>&);
template void box_tree<double>::rebuild(std::optional<detail::box_world<double>>, const new_boxes&);

}  // namespace quadscope
