#include "box/packed_boxes.hpp"

#include <quadscope/point_options.hpp>

#include "box/box_math.hpp"
#include "box/box_placement.hpp"
#include "box/box_prefetch.hpp"
#include "simd/box_kernels.hpp"

namespace quadscope::detail {
namespace {

/// Larger batches test more non-touching boxes, and smaller ones spend more time on finding their neighbours.
constexpr std::size_t batch_size = 72;

collision_filter unite_filters(const collision_filter& a, const collision_filter& b) {
    return {a.category | b.category, a.mask | b.mask};
}

template <class T>
bool may_collide(const box_summary<T>& boxes, std::uint32_t end, const box_summary<T>& area, std::uint32_t first) {
    return static_cast<bool>(int{end > first} & int{touches_branchless(area.bounds, boxes.bounds)} &
                             int{can_collide(area.filter, boxes.filter)});
}

/// Calls `callback(index)` for the nodes below `parent`.
template <class T, class Callback>
void for_each_descendant(const box_store<T>& store, const box_node<T>& parent, Callback callback) {
    // Most nodes are on the last level, which need not be read.
    const bool has_grandchild_level =
        parent.depth + 2 < store.nodes_by_depth.size() && store.nodes_by_depth[parent.depth + 2] > 0;
    if (has_grandchild_level) prefetch_grandchildren(store, parent);
    for (auto child = parent.first_child; child < parent.first_child + 4; ++child) {
        callback(child);
        if (has_grandchild_level && !store.nodes[child].is_leaf())
            for_each_descendant(store, store.nodes[child], callback);
    }
}

}  // namespace

template <class T>
void packed_boxes<T>::pack_all(const box_store<T>& store) {
    chunks_.clear();
    build_nodes(store, store.nodes.front().count, [&](std::uint32_t source_index, std::uint32_t index) {
        const box_list own_boxes = store.get_own_boxes(source_index);
        cursors_[index] += own_boxes.size;
        store.chunks.for_each_chunk(own_boxes, [&](std::uint32_t chunk) { chunks_.push_back(chunk); });
    });
    columns_.ensure_capacity(assign_offsets(0, 0), store.chunks.has_filters());
    box_kernels<T>::get_best_table().copy_chunks(store.chunks, chunks_, columns_);
    summarize_nodes();
}

template <class T>
void packed_boxes<T>::pack(const box_slot_view<T>& boxes, std::span<const std::uint32_t> slots, tag_source tags) {
    packed_node_indices_.resize(boxes.store.nodes.size());
    build_nodes(boxes.store, slots.size(),
                [&](std::uint32_t source_index, std::uint32_t index) { packed_node_indices_[source_index] = index; });
    const auto get_cursor = [&](std::uint32_t slot) -> auto& {
        return cursors_[packed_node_indices_[boxes.locations[slot].node]];
    };
    for (const auto slot : slots) ++get_cursor(slot);
    columns_.ensure_capacity(assign_offsets(0, 0), boxes.store.chunks.has_filters());
    for (const auto slot : slots) {
        const std::uint32_t offset = get_cursor(slot)++;
        const box<T> bounds = boxes.get_box(slot);
        columns_.x0[offset] = bounds.x0;
        columns_.y0[offset] = bounds.y0;
        columns_.x1[offset] = bounds.x1;
        columns_.y1[offset] = bounds.y1;
        columns_.tags[offset] = tags == tag_source::id ? boxes.locations[slot].id : slot;
        if (!columns_.has_filters) continue;
        const collision_filter filter = boxes.get_filter(slot);
        columns_.categories[offset] = filter.category;
        columns_.masks[offset] = filter.mask;
    }
    summarize_nodes();
}

template <class T>
template <class MapNode>
void packed_boxes<T>::build_nodes(const box_store<T>& store, std::size_t count, MapNode map_node) {
    nodes_.resize(1);
    source_nodes_.resize(1);
    cursors_.assign(1, 0);
    build_subtree(store, 0, 0, batch_size * store.nodes.front().count / std::max<std::size_t>(count, 1), map_node);
}

template <class T>
template <class MapNode>
void packed_boxes<T>::build_subtree(const box_store<T>& store, std::uint32_t source_index, std::uint32_t index,
                                    std::size_t max_batch_boxes, MapNode& map_node) {
    const box_node<T>& source = store.nodes[source_index];
    map_node(source_index, index);
    source_nodes_[index] = {source.bounds(), source.split};
    nodes_[index].first_child = 0;
    if (source.is_leaf()) return;
    if (source.count <= max_batch_boxes) {
        return for_each_descendant(store, source, [&](std::uint32_t descendant) { map_node(descendant, index); });
    }

    prefetch_grandchildren(store, source);
    const auto first = static_cast<std::uint32_t>(nodes_.size());
    nodes_[index].first_child = first;
    nodes_.resize(first + 4);
    source_nodes_.resize(first + 4);
    cursors_.resize(first + 4);
    for (std::uint32_t child = 0; child < 4; ++child) {
        build_subtree(store, source.first_child + child, first + child, max_batch_boxes, map_node);
    }
}

template <class T>
std::uint32_t packed_boxes<T>::assign_offsets(std::uint32_t index, std::uint32_t offset) {
    node& current = nodes_[index];
    current.own_boxes = {offset, offset + std::exchange(cursors_[index], offset)};
    current.end = current.own_boxes.end;
    for (std::uint32_t child = 0; current.first_child != 0 && child < 4; ++child) {
        current.end = assign_offsets(current.first_child + child, current.end);
    }
    return current.end;
}

template <class T>
box_summary<T> packed_boxes<T>::summarize_range(slot_range range) const {
    if (range.size() == 0) return {empty_bounds<T>, {0, 0}};
    box_summary<T> summary{box_kernels<T>::get_best_table().hull(columns_, range), {}};
    if (!columns_.has_filters) return summary;
    summary.filter = {0, 0};
    for (auto offset = range.begin; offset < range.end; ++offset)
        summary.filter = unite_filters(summary.filter, {columns_.categories[offset], columns_.masks[offset]});
    return summary;
}

template <class T>
void packed_boxes<T>::summarize_nodes() {
    // Children come after their parents.
    for (auto current = nodes_.rbegin(); current != nodes_.rend(); ++current) {
        current->summary = summarize_range(current->own_boxes);
        for (std::uint32_t child = 0; current->first_child != 0 && child < 4; ++child) {
            const auto& [bounds, filter] = nodes_[current->first_child + child].summary;
            current->summary = {hull(current->summary.bounds, bounds), unite_filters(current->summary.filter, filter)};
        }
    }
}

template <class T>
void packed_boxes<T>::find_overlapping_nodes(const box_summary<T>& area, std::uint32_t first,
                                             std::vector<node>& overlapping) const {
    overlapping.clear();
    std::array<std::uint32_t, 3 * max_depth_limit + 4> pending;
    pending[0] = 0;
    for (std::size_t size = 1; size > 0;) {
        const node& current = nodes_[pending[--size]];
        if (std::max(current.own_boxes.begin, first) < current.own_boxes.end) overlapping.push_back(current);
        if (current.first_child == 0) continue;
        for (auto child = current.first_child; child < current.first_child + 4; ++child) {
            pending[size] = child;
            size += may_collide(nodes_[child].summary, nodes_[child].end, area, first) ? 1 : 0;
        }
    }
}

template <class T>
std::size_t packed_boxes<T>::append_ranges(std::span<const node> overlapping, const box_summary<T>& area,
                                           std::uint32_t first, std::vector<slot_range>& ranges) {
    const std::size_t initial_size = ranges.size();
    ranges.resize(initial_size + overlapping.size());
    std::size_t size = initial_size, total = 0;
    for (const node& current : overlapping) {
        ranges[size] = {std::max(current.own_boxes.begin, first), current.own_boxes.end};
        size += may_collide(current.summary, current.own_boxes.end, area, first) ? 1 : 0;
    }
    ranges.resize(size);
    for (const slot_range range : std::span(ranges).subspan(initial_size)) total += range.size();
    return total;
}

template <class T>
std::uint32_t packed_boxes<T>::find_containing_node(const box<T>& bounds) const {
    const point<T> center = center_of(bounds);
    std::uint32_t index = 0;
    while (nodes_[index].first_child != 0) {
        const std::uint32_t child = nodes_[index].first_child + quadrant_of(center, source_nodes_[index].split);
        if (!contains(source_nodes_[child].loose_bounds, bounds)) break;
        index = child;
    }
    return index;
}

template <class T>
std::size_t packed_boxes<T>::memory_bytes() const {
    return columns_.memory_bytes() + get_capacity_bytes(nodes_) + get_capacity_bytes(source_nodes_) +
           get_capacity_bytes(packed_node_indices_) + get_capacity_bytes(chunks_) + get_capacity_bytes(cursors_);
}

template class packed_boxes<float>;
template class packed_boxes<double>;

}  // namespace quadscope::detail
