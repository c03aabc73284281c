// The range queries of box_index. Highway includes this file once for each instruction set, hence the toggling guard.
#if defined(QUADSCOPE_SIMD_BOX_RANGE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef QUADSCOPE_SIMD_BOX_RANGE_INL
#undef QUADSCOPE_SIMD_BOX_RANGE_INL
#else
#define QUADSCOPE_SIMD_BOX_RANGE_INL
#endif

#include <cstring>
#include <vector>

#include <quadscope/point_options.hpp>

#include "box/box_prefetch.hpp"
#include "simd/box_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {

/// Returns a bit for each list that is not empty.
HWY_INLINE unsigned find_occupied_lanes(const std::array<box_list, 4>& lists) {
#if HWY_TARGET == HWY_SCALAR
    unsigned bits = 0;
    for (unsigned lane = 0; lane < 4; ++lane) bits |= lists[lane].head != null_index ? 1U << lane : 0;
    return bits;
#else
    const hn::FixedTag<std::uint32_t, 4> d;
    const auto heads = hn::ConcatEven(d, hn::LoadU(d, &lists[2].head), hn::LoadU(d, &lists[0].head));
    return 15U ^ static_cast<unsigned>(mask_bits(d, hn::Eq(heads, hn::Set(d, null_index))));
#endif
}

/// Appends to `ids` what `scan_chunk(chunk, lane_count, position)` writes for each chunk of `lists`. The callback
/// writes up to four ids, and returns their end. An entry of `lists` is a group's index * 4 + a lane.
///
/// The chunks are listed first, so that no branch depends on the length of one list, and later ones can be prefetched.
template <bool ReadsQuads, class T, class ScanChunk>
HWY_INLINE void scan_lists(const box_store<T>& store, std::span<const std::uint32_t> lists,
                           std::vector<std::uint32_t>& ids, const ScanChunk& scan_chunk) {
    constexpr std::uint32_t max_chunk_count = 448, step = 16;
    const hn::CappedTag<std::uint32_t, step> d;
    const box_quad<T>* const quads = store.chunks.get_quads();
    const chunk_tags* const tags = store.chunks.get_tags();
    const std::uint32_t* const links = store.chunks.get_links();
    std::array<std::uint32_t, max_chunk_count + 2 * step> last_indices;  // The last storage index of each chunk.
    std::array<std::uint32_t, (max_chunk_count + step) * chunk_lanes> found;
    std::uint32_t chunk = 0, remaining = 0, unused_lane_count = 0;
    bool is_contiguous = false;
    for (auto list = lists.begin(); list != lists.end() || remaining > 0;) {
        std::size_t size = 0;
        do {
            if (HWY_LIKELY(remaining == 0)) {
                const box_list next = store.groups[*list / 4].own_boxes[*list % 4];
                ++list;
                chunk = next.head;
                remaining = next.get_chunk_count();
                unused_lane_count = chunk_lanes - next.get_head_lane_count();
                is_contiguous = next.is_contiguous != 0;
            }
            const std::uint32_t count = std::min(remaining, step), first_index = (chunk + 1) * chunk_lanes - 1;
            if (is_contiguous) {
                for (std::size_t lane = 0; lane < step; lane += hn::Lanes(d)) {
                    hn::StoreU(hn::Sub(hn::Set(d, first_index), hn::ShiftLeft<2>(hn::Iota(d, lane))), d,
                               &last_indices[size + lane]);
                }
                chunk -= count;
            } else {
                for (std::size_t index = 0; index < count; ++index, chunk = links[chunk]) {
                    last_indices[size + index] = (chunk + 1) * chunk_lanes - 1;
                    if (ReadsQuads && size < step) prefetch_quad(quads[chunk]);
                }
            }
            if constexpr (!ReadsQuads) last_indices[size] = first_index - std::exchange(unused_lane_count, 0);
            size += count;
            remaining -= count;
        } while ((list != lists.end() || remaining > 0) && size <= max_chunk_count);

        // GCC compiles std::fill_n to a string instruction, which takes a tenth of a small query's time.
        for (std::size_t lane = 0; lane < step; lane += hn::Lanes(d))
            hn::StoreU(hn::Zero(d), d, &last_indices[size + lane]);
        std::uint32_t* position = found.data();
        for (std::size_t index = 0; index < size; ++index) {
            const std::uint32_t later_chunk = last_indices[index + step] / chunk_lanes;
            if constexpr (ReadsQuads) prefetch_quad(quads[later_chunk]);
            hwy::Prefetch(tags + later_chunk);
            position = scan_chunk(last_indices[index] / chunk_lanes, last_indices[index] % chunk_lanes + 1, position);
        }
        ids.insert(ids.end(), found.data(), position);
    }
}

/// Appends all ids of `lists`.
template <class T>
HWY_NOINLINE void copy_ids(const box_store<T>& store, std::span<const std::uint32_t> lists,
                           std::vector<std::uint32_t>& ids) {
    const chunk_tags* const tags = store.chunks.get_tags();
    scan_lists<false>(store, lists, ids, [tags](std::size_t chunk, std::size_t lane_count, std::uint32_t* position) {
        std::memcpy(position, tags[chunk].ids.data(), sizeof tags->ids);
        return position + lane_count;
    });
}

/// Appends the ids of the boxes that pass `test(quad, lane)`, which returns a mask of `D`. Nodes pass the same test.
/// `test_interior(quad, lane)` may select the nodes whose boxes all pass.
template <class T, class D, class Test, class TestInterior>
HWY_INLINE void query_range(const box_store<T>& store, D d, const Test& test, const TestInterior& test_interior,
                            point<T> center, const box_filter& filter, std::vector<std::uint32_t>& ids) {
    const category_test categories(store, filter);
    if (categories.rejects_all) return;
    const box_group<T>* const groups = store.groups.data();
    const box_quad<T>* const quads = store.chunks.get_quads();
    const chunk_tags* const tags = store.chunks.get_tags();
    const quad_tag<std::uint32_t> words;
    const auto pivot = to_ordered_bits(center);
    constexpr std::size_t max_list_count = 128;
    std::array<std::uint32_t, max_list_count + 8> border_lists, interior_lists;
    std::array<std::uint32_t, 3 * max_depth_limit + 8> pending;
    pending[0] = 0;  // Ends the traversal.
    std::uint32_t* pending_end = pending.data() + 1;

    std::size_t backtrack_count = 0;
    constexpr std::uint32_t root_lane = get_group_lane(0);
    std::uint32_t index = groups->child_groups[root_lane];
    border_lists[0] = root_lane;
    std::size_t border_count = groups->own_boxes[root_lane].size > 0 ? 1 : 0;
    do {
        std::size_t interior_count = 0;
        while (index != 0 && border_count + interior_count < max_list_count) {
            const box_group<T>& group = groups[index];
            const unsigned touched = collect_quad_bits(d, [&](std::size_t lane) HWY_ATTR {
                return categories.filter_nodes(d, test(group.search_bounds, lane), index, lane);
            });
            const unsigned parents = touched & ~collect_quad_bits(words, [&](std::size_t lane) HWY_ATTR {
                                         return hn::Eq(hn::LoadU(words, &group.child_groups[lane]), hn::Zero(words));
                                     });
            unsigned with_boxes = touched & find_occupied_lanes(group.own_boxes);
            // Only an area that spans many nodes is likely to contain some.
            const bool is_large = backtrack_count > 3;
            if (is_large) {
                const unsigned interior =
                    (categories.is_active ? 0 : with_boxes) & collect_quad_bits(d, [&](std::size_t lane) HWY_ATTR {
                        return test_interior(group.search_bounds, lane);
                    });
                interior_count += append_selected_indices(4 * index, interior, &interior_lists[interior_count]);
                with_boxes &= ~interior;
                for (const std::uint32_t child_group : group.child_groups) prefetch_group(groups[child_group]);
            }
            border_count += append_selected_indices(4 * index, with_boxes, &border_lists[border_count]);
            const unsigned child = group.find_lane(pivot), preferred = is_large ? 0 : 1U << child;
            pending_end = append_selected(group.child_groups.data(), parents & ~preferred, pending_end);
            // This branch is predictable for a small area, so the descent does not wait for the test.
            if ((parents & preferred) != 0) {
                index = group.child_groups[child];
                continue;
            }
            index = *--pending_end;
            ++backtrack_count;
        }

        if (interior_count > 0) copy_ids(store, std::span(interior_lists).first(interior_count), ids);
        scan_lists<true>(store, std::span(border_lists).first(std::exchange(border_count, 0)), ids,
                         [&](std::size_t chunk, std::size_t /*lane_count*/, std::uint32_t* position) HWY_ATTR {
                             const unsigned hits = collect_quad_bits(d, [&](std::size_t lane) HWY_ATTR {
                                 return categories.filter_boxes(d, test(quads[chunk], lane), chunk, lane);
                             });
                             return append_selected(tags[chunk].ids.data(), hits, position);
                         });
    } while (index != 0);
}

template <class T>
void query_box(const box_store<T>& store, const box<T>& area, const box_filter& filter,
               std::vector<std::uint32_t>& ids) {
    const quad_tag<T> d;
    const auto test = [area, d](const box_quad<T>& quad, std::size_t lane) HWY_ATTR {
        return test_touching(d, hn::Load(d, &quad.x0[lane]), hn::Load(d, &quad.y0[lane]), hn::Load(d, &quad.x1[lane]),
                             hn::Load(d, &quad.y1[lane]), area);
    };
    // With each box's edges exchanged, the same comparisons test whether `area` contains it.
    const auto test_interior = [area, d](const box_quad<T>& quad, std::size_t lane) HWY_ATTR {
        return test_touching(d, hn::Load(d, &quad.x1[lane]), hn::Load(d, &quad.y1[lane]), hn::Load(d, &quad.x0[lane]),
                             hn::Load(d, &quad.y0[lane]), area);
    };
    query_range(store, d, test, test_interior, center_of(area), filter, ids);
}

template <class T>
void query_circle(const box_store<T>& store, const circle<double>& area, const box_filter& filter,
                  std::vector<std::uint32_t>& ids) {
    const auto test = [search = distance_keys<T>{area.center}, limit = area.radius * area.radius](
                          const box_quad<T>& quad, std::size_t lane) HWY_ATTR {
        key_vector keys;
        return search.compute(quad, lane, limit, keys);
    };
    const auto select_none = [](const box_quad<T>& /*quad*/, std::size_t /*lane*/)
                                 HWY_ATTR { return hn::FirstN(key_tag(), 0); };
    query_range(store, key_tag(), test, select_none, {static_cast<T>(area.center.x), static_cast<T>(area.center.y)},
                filter, ids);
}

}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
