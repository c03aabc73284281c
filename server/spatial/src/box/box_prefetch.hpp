// Prefetching for the box tree. The functions are force-inlined, because GCC removes a call that only prefetches.
#pragma once

#include <span>

#include <hwy/base.h>
#include <hwy/cache_control.h>

#include <quadscope/detail/box_store.hpp>

namespace quadscope::detail {

template <class T>
HWY_INLINE void prefetch_quad(const box_quad<T>& quad) {
    hwy::Prefetch(&quad.x0);
    if constexpr (sizeof quad > 64) hwy::Prefetch(&quad.x1);
}

template <class T>
HWY_INLINE void prefetch_chunk(const box_chunks<T>& chunks, std::uint32_t chunk) {
    prefetch_quad(chunks.get_quads()[chunk]);
    hwy::Prefetch(chunks.get_tags() + chunk);
}

template <class T>
HWY_INLINE void prefetch_group(const box_group<T>& group) {
    prefetch_quad(group.search_bounds);
    hwy::Prefetch(&group.own_boxes);
}

/// Prefetches the first chunks of a list that is not empty. Their number is fixed, so that no branch is mispredicted.
template <class T>
HWY_INLINE void prefetch_list(const box_chunks<T>& chunks, const box_list& list) {
    constexpr std::uint32_t chunk_count = 8;
    if (list.is_contiguous == 0 || list.head < chunk_count) {
        hwy::Prefetch(chunks.get_links() + list.head);
        return prefetch_chunk(chunks, list.head);
    }
#pragma GCC unroll 4
    for (std::ptrdiff_t offset = 0; offset < chunk_count; offset += 2) {
        prefetch_quad(*(chunks.get_quads() + list.head - offset));
        prefetch_quad(*(chunks.get_quads() + list.head - offset - 1));
        hwy::Prefetch(chunks.get_tags() + list.head - offset);
    }
}

/// For a leaf child this prefetches the root, which is already cached. That avoids a branch.
template <class T>
HWY_INLINE void prefetch_grandchildren(const box_store<T>& store, const box_node<T>& parent) {
    for (auto child = parent.first_child; child < parent.first_child + 4; ++child) {
        const std::uint32_t first_grandchild = store.nodes[child].first_child;
        for (unsigned index = 0; index < 4; ++index) hwy::Prefetch(&store.nodes[first_grandchild] + index);
        hwy::Prefetch(&store.get_own_boxes(first_grandchild));
    }
}

template <class T>
HWY_INLINE void prefetch_box(const box_store<T>& store, const box_location& location) {
    if (location.node != null_index) prefetch_quad(store.chunks.get_quads()[location.storage_index / chunk_lanes]);
}

/// Callers usually update boxes in insertion order, and in a large tree each node and chunk access is a cache miss.
template <class T>
HWY_INLINE void prefetch_later_slot(const box_store<T>& store, std::span<const box_location> locations,
                                    std::uint32_t slot) {
    if (const std::size_t later_slot = slot + 24;
        later_slot < locations.size() && locations[later_slot].node != null_index) {
        hwy::Prefetch(&store.nodes[locations[later_slot].node]);
        prefetch_box(store, locations[later_slot]);
    }
}

/// Unlinking a box moves the node's last box to its storage index, so both chunks are prefetched.
template <class T>
HWY_INLINE void prefetch_for_unlink(const box_store<T>& store, const box_location& location) {
    prefetch_chunk(store.chunks, store.get_own_boxes(location.node).head);
    hwy::Prefetch(store.chunks.get_tags() + location.storage_index / chunk_lanes);
}

template <class T>
HWY_INLINE void prefetch_later_removal(const box_store<T>& store, std::span<const box_location> locations,
                                       std::uint32_t slot) {
    prefetch_later_slot(store, locations, slot);
    if (const std::size_t later_slot = slot + 24;
        later_slot < locations.size() && locations[later_slot].node != null_index)
        hwy::Prefetch(&store.get_own_boxes(locations[later_slot].node));
    if (const std::size_t later_slot = slot + 12;
        later_slot < locations.size() && locations[later_slot].node != null_index)
        prefetch_for_unlink(store, locations[later_slot]);
}

}  // namespace quadscope::detail
