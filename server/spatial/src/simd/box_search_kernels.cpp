#include "simd/box_search_kernels.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include <quadscope/point_options.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/box_search_kernels.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "box/box_prefetch.hpp"
#include "box/box_sweep.hpp"
#include "simd/box_range-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Returns the chunk after `chunk` in `list`.
HWY_INLINE std::size_t get_next_chunk(const box_list& list, std::size_t chunk, const std::uint32_t* links) {
    return HWY_LIKELY(list.is_contiguous != 0) ? chunk - 1 : links[chunk];
}

/// The keys of a cast: lower bounds of the t at which it enters each box.
template <class T>
struct entry_keys {
    using column = typename box_quad<T>::column box_quad<T>::*;

    HWY_INLINE explicit entry_keys(const swept_box<double>& shape)
        : x(shape.bounds.x0, shape.bounds.x1, shape.direction.x),
          y(shape.bounds.y0, shape.bounds.y1, shape.direction.y) {
        static constexpr column xs[] = {&box_quad<T>::x0, &box_quad<T>::x1},
                                ys[] = {&box_quad<T>::y0, &box_quad<T>::y1};
        near_x = xs[x.is_negative];
        far_x = xs[!x.is_negative];
        near_y = ys[y.is_negative];
        far_y = ys[!y.is_negative];
    }

    /// Sets `keys`, and returns a superset of the lanes that are hit at a t of at most `limit`.
    HWY_INLINE key_mask compute(const box_quad<T>& quad, std::size_t lane, double limit, key_vector& keys) const {
        const key_tag d;
        const auto project = [&](column edges, double origin, double scale) HWY_ATTR {
            return hn::Mul(hn::Sub(load_as_double(&(quad.*edges)[lane]), hn::Set(d, origin)), hn::Set(d, scale));
        };
        keys = hn::Max(
            hn::Max(project(near_x, x.leading_edge, x.entry_scale), project(near_y, y.leading_edge, y.entry_scale)),
            hn::Zero(d));
        const auto exit =
            hn::Min(project(far_x, x.exit_origin, x.exit_scale), project(far_y, y.exit_origin, y.exit_scale));
        // An exact exit that underflows to -0 is a hit, but its estimate may be subnormal and negative.
        const auto widened_exit = hn::Add(exit, hn::Set(d, std::numeric_limits<double>::min()));
        return hn::And(hn::Le(keys, widened_exit), hn::Le(keys, hn::Set(d, limit)));
    }

    HWY_INLINE bool test_exactly(const box_quad<T>& quad, unsigned lane, double max_t, surface_hit& hit) const {
        return compute_hit(x, x.clip_to_slab((quad.*near_x)[lane], (quad.*far_x)[lane]), y,
                           y.clip_to_slab((quad.*near_y)[lane], (quad.*far_y)[lane]), max_t, hit);
    }

    sweep_axis x, y;
    column near_x, far_x, near_y, far_y;
};

/// The keys of up to 64 boxes of one list. A box's index in the block is its bit in `selected`.
template <class T>
struct key_block {
    static constexpr std::uint32_t max_chunk_count = neighbor_selector::max_append_count / chunk_lanes;

    [[nodiscard]] HWY_INLINE const box_quad<T>& get_quad(unsigned index) const {
        return quads[chunks[index / chunk_lanes]];
    }
    [[nodiscard]] HWY_INLINE std::uint32_t get_id(unsigned index) const {
        return tags[chunks[index / chunk_lanes]].ids[index % chunk_lanes];
    }

    [[nodiscard]] HWY_INLINE std::uint64_t select_up_to(double limit) const {
        const key_tag d;
        std::uint64_t bits = 0;
        for (std::size_t index = 0; index < chunk_count * chunk_lanes; index += hn::Lanes(d))
            bits |= mask_bits(d, hn::Le(hn::Load(d, &keys[index]), hn::Set(d, limit))) << index;
        return bits & selected;
    }

    /// Calls `visit(index)` for the selected boxes whose key is at most `limit`, which it may lower. Those with about
    /// the least key come first, which usually excludes all others.
    template <class Visit>
    HWY_INLINE void visit_least_first(const double& limit, const Visit& visit) const {
        const double threshold = hn::GetLane(hn::MinOfLanes(key_tag(), min_keys)) * (1 + 0x1p-30);
        const std::uint64_t least = select_up_to(threshold);
        for (auto bits = least; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
        if (HWY_LIKELY(limit <= threshold)) return;
        for (auto bits = selected & ~least; bits != 0; bits &= bits - 1) {
            if (keys[std::countr_zero(bits)] <= limit) visit(std::countr_zero(bits));
        }
    }

    key_vector min_keys;  ///< Of the selected boxes.
    alignas(32) std::array<double, max_chunk_count * chunk_lanes> keys;
    const box_quad<T>* quads;
    const chunk_tags* tags;
    std::array<std::uint32_t, max_chunk_count> chunks;
    std::uint32_t chunk_count;
    std::uint64_t selected;
};

/// Calls `visit_block(block)` for the blocks of `list` that have a key of at most `limit`.
template <class T, class Keys, class VisitBlock>
HWY_INLINE void scan_keys(const box_store<T>& store, const box_list list, const Keys& search,
                          const category_test& categories, const double& limit, const VisitBlock& visit_block) {
    const key_tag d;
    if (list.size == 0) return;
    prefetch_list(store.chunks, list);
    const std::uint32_t* const links = store.chunks.get_links();
    key_block<T> block;
    const box_quad<T>* const quads = block.quads = store.chunks.get_quads();
    block.tags = store.chunks.get_tags();
    std::size_t chunk = list.head;
    for (std::uint32_t remaining = list.get_chunk_count(); remaining > 0;) {
        const std::uint32_t chunk_count = std::min(remaining, block.max_chunk_count);
        remaining -= chunk_count;
        const double block_limit = limit;
        auto min_keys = hn::Set(d, infinity);
        std::uint64_t selected = 0;
        for (std::size_t index = 0; index < chunk_count; ++index, chunk = get_next_chunk(list, chunk, links)) {
            block.chunks[index] = static_cast<std::uint32_t>(chunk);
            for (std::size_t lane = 0; lane < chunk_lanes; lane += hn::Lanes(d)) {
                key_vector keys;
                const auto mask =
                    categories.filter_boxes(d, search.compute(quads[chunk], lane, block_limit, keys), chunk, lane);
                hn::Store(keys, d, &block.keys[index * chunk_lanes + lane]);
                min_keys = hn::Min(min_keys, hn::IfThenElse(mask, keys, hn::Set(d, infinity)));
                selected |= mask_bits(d, mask) << (index * chunk_lanes + lane);
            }
        }
        if (selected == 0) continue;
        block.min_keys = min_keys;
        block.chunk_count = chunk_count;
        block.selected = selected;
        visit_block(block);
    }
}

/// A depth-first search in ascending key order of the children, which calls `visit_block` for the boxes whose key is at
/// most `limit`. The callback may lower `limit`. A box that contains `origin` must have the key 0.
template <class T, class Keys, class VisitBlock>
HWY_INLINE void search_in_key_order(const box_store<T>& store, const Keys& search, point<double> origin,
                                    const box_filter& filter, const double& limit, const VisitBlock& visit_block) {
    const category_test categories(store, filter);
    if (categories.rejects_all) return;
    const key_tag d;
    const hn::RebindToUnsigned<key_tag> words;
    // An entry is the bits of a child's key, with the child's number in the lowest two. Non-negative doubles are
    // ordered like their bits, so the least entry is found without a branch.
    constexpr std::uint64_t child_bits = 3, sign_bit = std::uint64_t{1} << 63U, excluded = ~std::uint64_t{0};
    alignas(32) std::array<std::array<std::uint64_t, 4>, max_depth_limit + 1> entries;
    std::array<const box_group<T>*, max_depth_limit + 1> path;
    // The boxes of a split node are scanned after its nearest child, which usually lowers `limit` more than they do.
    std::array<const box_list*, max_depth_limit + 1> deferred_lists;
    static constexpr box_list no_boxes{};
    const box_group<T>* const groups = store.groups.data();
    const auto pivot = to_ordered_bits(point<T>{static_cast<T>(origin.x), static_cast<T>(origin.y)});
    std::size_t depth = 0;
    const box_group<T>* group = groups;
    for (std::size_t child = get_group_lane(0);;) {
        box_list list = group->own_boxes[child];
        if (const std::size_t index = group->child_groups[child]; index != 0) {
            auto& children = entries[depth];
            deferred_lists[depth] = &group->own_boxes[child];
            list = no_boxes;
            group = path[depth++] = groups + index;
            for (std::size_t lane = 0; lane < 4; lane += hn::Lanes(d)) {
                key_vector keys;
                const auto selected =
                    categories.filter_nodes(d, search.compute(group->search_bounds, lane, limit, keys), index, lane);
                const auto key_bits = hn::AndNot(hn::Set(words, sign_bit | child_bits), hn::BitCast(words, keys));
                const auto rejected = hn::BitCast(words, hn::VecFromMask(d, hn::Not(selected)));
                hn::Store(hn::Or(hn::Or(key_bits, hn::Iota(words, lane)), rejected), words, &children[lane]);
            }
            // This branch is predictable, so the descent does not wait for the keys.
            if (child = group->find_lane(pivot); children[child] <= child_bits) {
                children[child] = excluded;
                continue;
            }
        }
        do {
            scan_keys(store, list, search, categories, limit, visit_block);
            const std::uint64_t max_entry = std::bit_cast<std::uint64_t>(std::abs(limit)) | child_bits;
            for (;; --depth) {
                if (depth == 0) return;
                list = *std::exchange(deferred_lists[depth - 1], &no_boxes);
                if (list.size > 0) break;
                auto& children = entries[depth - 1];
                const auto least = std::min(std::min(children[0], children[1]), std::min(children[2], children[3]));
                if (least > max_entry) continue;
                child = least & child_bits;
                children[child] = excluded;
                group = path[depth - 1];
                break;
            }
        } while (list.size > 0);
    }
}

/// Like search_in_key_order, but visits the nodes of all levels in ascending key order. Its heap pays off if the result
/// spans many leaves, because a depth-first search scans distant ones before `limit` has fallen.
template <class T, class VisitBlock>
HWY_INLINE void search_best_first(const box_store<T>& store, const distance_keys<T>& search, const box_filter& filter,
                                  const double& limit, const VisitBlock& visit_block) {
    const category_test categories(store, filter);
    if (categories.rejects_all) return;
    const key_tag d;
    // An entry's high half is that of a node's key, and its low half is the node's group * 4 + its lane.
    constexpr std::uint64_t node_bits = 0xFFFF'FFFF;
    std::vector<std::uint64_t> heap;
    heap.reserve(128);
    heap.push_back(get_group_lane(0));
    const auto get_group = [&](std::uint64_t entry) -> auto& { return store.groups[(entry & node_bits) / 4]; };
    while (!heap.empty() && heap.front() <= (std::bit_cast<std::uint64_t>(limit) | node_bits)) {
        std::ranges::pop_heap(heap, std::greater());
        const box_list list = get_group(heap.back()).own_boxes[heap.back() % 4];
        const std::size_t index = get_group(heap.back()).child_groups[heap.back() % 4];
        heap.pop_back();
        if (index != 0) {
            const box_group<T>& group = store.groups[index];
            alignas(32) std::array<double, 4> keys;
            unsigned selected = collect_quad_bits(d, [&](std::size_t lane) HWY_ATTR {
                key_vector lane_keys;
                const auto mask = search.compute(group.search_bounds, lane, limit, lane_keys);
                hn::Store(lane_keys, d, &keys[lane]);
                return categories.filter_nodes(d, mask, index, lane);
            });
            for (; selected != 0; selected &= selected - 1) {
                const unsigned lane = std::countr_zero(selected);
                prefetch_group(store.groups[group.child_groups[lane]]);
                heap.push_back((std::bit_cast<std::uint64_t>(keys[lane]) & ~node_bits) | (4 * index + lane));
                std::ranges::push_heap(heap, std::greater());
            }
        }
        if (!heap.empty()) {
            const box_list next_list = get_group(heap.front()).own_boxes[heap.front() % 4];
            if (next_list.size > 0) prefetch_list(store.chunks, next_list);
        }
        scan_keys(store, list, search, categories, limit, visit_block);
    }
}

/// Passes the selected boxes of `block` that `filter` accepts to `selector`, and lowers `limit`.
template <class T>
HWY_INLINE void append_candidates(const key_block<T>& block, const box_filter& filter, neighbor_selector& selector,
                                  double& limit) {
    neighbor* const begin = selector.begin_append();
    neighbor* end = begin;
    for (auto bits = block.selected; bits != 0; bits &= bits - 1) {
        const unsigned index = std::countr_zero(bits);
        *end++ = {block.get_id(index), block.keys[index]};
    }
    selector.end_append(filter.erase_rejected_neighbors({begin, end}));
    limit = selector.get_limit();
}

template <class T>
void find_nearest(const box_store<T>& store, const point<double>& target, const box_filter& filter,
                  neighbor_selector& selector) {
    constexpr std::size_t min_best_first_k = 32;
    double limit = selector.get_limit();
    const distance_keys<T> search{target};
    if (selector.get_k() >= min_best_first_k) {
        return search_best_first(store, search, filter, limit, [&](const key_block<T>& block) HWY_ATTR {
            append_candidates(block, filter, selector, limit);
        });
    }
    search_in_key_order(store, search, target, filter, limit, [&](const key_block<T>& block) HWY_ATTR {
        if (selector.get_k() > 1) return append_candidates(block, filter, selector, limit);
        neighbor* end = selector.begin_append();
        block.visit_least_first(limit, [&](unsigned index) HWY_ATTR {
            if (!filter.accepts_id(block.get_id(index))) return;
            *end++ = {block.get_id(index), block.keys[index]};
            limit = std::min(limit, block.keys[index]);
        });
        selector.end_append(end);
    });
}

/// A box that is entered only at an infinite t is not hit.
HWY_INLINE double get_finite_max_t(const swept_box<double>& shape) {
    return std::min(shape.max_t, std::numeric_limits<double>::max());
}

template <class T>
std::optional<surface_hit> find_first_hit(const box_store<T>& store, const swept_box<double>& shape,
                                          const box_filter& filter) {
    const entry_keys<T> search(shape);
    std::optional<surface_hit> first_hit;
    double limit = get_finite_max_t(shape);
    const point<double> origin{shape.bounds.x0, shape.bounds.y0};
    search_in_key_order(store, search, origin, filter, limit, [&](const key_block<T>& block) HWY_ATTR {
        block.visit_least_first(limit, [&](unsigned index) HWY_ATTR {
            surface_hit hit{block.get_id(index)};
            if (!search.test_exactly(block.get_quad(index), index % chunk_lanes, limit, hit) ||
                (first_hit && !is_earlier_hit(hit, *first_hit)) || !filter.accepts_id(hit.id))
                return;
            first_hit = hit;
            limit = hit.t;
        });
    });
    return first_hit;
}

template <class T>
void find_all_hits(const box_store<T>& store, const swept_box<double>& shape, const box_filter& filter,
                   std::vector<surface_hit>& hits) {
    const entry_keys<T> search(shape);
    const double limit = get_finite_max_t(shape);
    const point<double> origin{shape.bounds.x0, shape.bounds.y0};
    search_in_key_order(store, search, origin, filter, limit, [&](const key_block<T>& block) HWY_ATTR {
        for (auto bits = block.selected; bits != 0; bits &= bits - 1) {
            const unsigned index = std::countr_zero(bits);
            if (surface_hit hit{block.get_id(index)};
                search.test_exactly(block.get_quad(index), index % chunk_lanes, limit, hit) &&
                filter.accepts_id(hit.id))
                hits.push_back(hit);
        }
    });
}

template <class T>
constexpr box_search_kernels<T> kernels{query_box<T>, query_circle<T>, find_nearest<T>, find_first_hit<T>,
                                        find_all_hits<T>};

const kernel_tables<box_search_kernels>* get_box_search_tables() {
    static constexpr std::tuple tables{kernels<float>, kernels<double>};
    return &tables;
}

}  // namespace
}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadscope::detail {
QUADSCOPE_DISPATCH(box_search_kernels, get_box_search_tables)
}  // namespace quadscope::detail
#endif
