#include "simd/box_kernels.hpp"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/box_kernels.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "box/box_prefetch.hpp"
#include "simd/box_lanes-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {
namespace {

/// The columns' addresses, which a compiler would otherwise read again after every store.
template <class T, class Tag>
struct column_view {
    T *x0, *y0, *x1, *y1;
    Tag *tags, *categories, *masks;
};
template <class Columns>
HWY_INLINE auto make_view(Columns& columns) {
    return column_view<std::remove_pointer_t<decltype(columns.x0.data())>,
                       std::remove_pointer_t<decltype(columns.tags.data())>>{
        columns.x0.data(),   columns.y0.data(),         columns.x1.data(),   columns.y1.data(),
        columns.tags.data(), columns.categories.data(), columns.masks.data()};
}

template <class T, class D = tag<T>>
struct box_lanes {
    hn::Vec<D> x0, y0, x1, y1;
    hn::Vec<id_tag<D>> tags;

    static HWY_INLINE box_lanes load(const column_view<const T, const std::uint32_t>& from, std::size_t index) {
        return {hn::LoadU(D(), from.x0 + index), hn::LoadU(D(), from.y0 + index), hn::LoadU(D(), from.x1 + index),
                hn::LoadU(D(), from.y1 + index), hn::LoadU(id_tag<D>(), from.tags + index)};
    }

    static HWY_INLINE box_lanes load(const box_quad<T>& from, const chunk_tags& from_tags, std::size_t lane) {
        return {hn::LoadU(D(), &from.x0[lane]), hn::LoadU(D(), &from.y0[lane]), hn::LoadU(D(), &from.x1[lane]),
                hn::LoadU(D(), &from.y1[lane]), hn::LoadU(id_tag<D>(), &from_tags.ids[lane])};
    }

    [[nodiscard]] HWY_INLINE hn::Mask<D> touches_box(const box<T>& b) const {
        return test_touching(D(), x0, y0, x1, y1, b);
    }

    /// Writes a pair for each selected lane at `offset`, and returns the offset after them.
    HWY_INLINE std::size_t emit_pairs(hn::Mask<D> selected, std::uint32_t other_tag, pair_sink& sink,
                                      std::size_t offset) const {
        hn::StoreU(hn::Set(id_tag<D>(), other_tag), id_tag<D>(), sink.firsts.data() + offset);
        hn::StoreU(compress_ids(D(), tags, selected), id_tag<D>(), sink.seconds.data() + offset);
        return offset + hn::CountTrue(D(), selected);
    }
};

/// Returns the lanes at `index` that `can_collide` with `filter`.
template <class T>
HWY_INLINE hn::Mask<tag<T>> test_filters(const column_view<const T, const std::uint32_t>& from, std::size_t index,
                                         const collision_filter& filter) {
    return hn::And(test_any_bit(tag<T>(), from.categories + index, filter.mask),
                   test_any_bit(tag<T>(), from.masks + index, filter.category));
}

void flush(pair_sink& sink) {
    const tag<std::uint32_t> d;
    std::array<id_pair, pair_sink::max_flush_size> batch;
    static_assert(sizeof(id_pair) == 8);
    for (std::size_t flushed = 0; flushed < sink.size && !sink.is_stopped; flushed += batch.size()) {
        const std::size_t count = std::min<std::size_t>(batch.size(), sink.size - flushed);
        for (std::size_t index = 0; index < count; index += hn::Lanes(d)) {
            const auto first = hn::LoadU(d, &sink.firsts[flushed + index]);
            const auto second = hn::LoadU(d, &sink.seconds[flushed + index]);
            hn::StoreInterleaved2(hn::Min(first, second), hn::Max(first, second), d, &batch[index].first);
        }
        sink.is_stopped = !sink.consumer({batch.data(), count});
    }
    sink.flushed_count += sink.size;
    sink.size = 0;
}

HWY_INLINE std::size_t flush_if_full(pair_sink& sink, std::size_t size) {
    if (HWY_LIKELY(size < pair_sink::flush_threshold)) return size;
    sink.size = static_cast<std::uint32_t>(size);
    flush(sink);
    return 0;
}

template <class T>
box<T> compute_hull(const box_columns<T>& boxes, slot_range range) {
    const tag<T> d;
    const auto from = make_view(boxes);
    auto x0 = hn::Set(d, from.x0[range.begin]), y0 = hn::Set(d, from.y0[range.begin]), x1 = x0, y1 = y0;
    for (std::size_t index = range.begin; index < range.end; index += hn::Lanes(d)) {
        const auto next = box_lanes<T>::load(from, index);
        const auto valid = hn::FirstN(d, std::min(range.end - index, hn::Lanes(d)));
        x0 = hn::IfThenElse(valid, hn::Min(x0, next.x0), x0);
        y0 = hn::IfThenElse(valid, hn::Min(y0, next.y0), y0);
        x1 = hn::IfThenElse(valid, hn::Max(x1, next.x1), x1);
        y1 = hn::IfThenElse(valid, hn::Max(y1, next.y1), y1);
    }
    return {hn::GetLane(hn::MinOfLanes(d, x0)), hn::GetLane(hn::MinOfLanes(d, y0)), hn::GetLane(hn::MaxOfLanes(d, x1)),
            hn::GetLane(hn::MaxOfLanes(d, y1))};
}

template <class T>
std::uint32_t gather(const box_columns<T>& source, std::span<const slot_range> ranges, const box<T>& area_argument,
                     box_columns<T>& target, std::uint32_t start) {
    const tag<T> d;
    const auto from = make_view(source);
    const auto to = make_view(target);
    const box<T> area = area_argument;
    const bool has_filters = source.has_filters;
    std::size_t offset = start;
    for (const slot_range range : ranges) {
        for (std::size_t index = range.begin; index < range.end; index += hn::Lanes(d)) {
            const auto next = box_lanes<T>::load(from, index);
            const auto selected =
                hn::And(next.touches_box(area), hn::FirstN(d, std::min(range.end - index, hn::Lanes(d))));
            hn::StoreU(compress(next.x0, selected), d, to.x0 + offset);
            hn::StoreU(compress(next.y0, selected), d, to.y0 + offset);
            hn::StoreU(compress(next.x1, selected), d, to.x1 + offset);
            hn::StoreU(compress(next.y1, selected), d, to.y1 + offset);
            hn::StoreU(compress_ids(d, next.tags, selected), id_tag<tag<T>>(), to.tags + offset);
            if (HWY_UNLIKELY(has_filters)) {
                const id_tag<tag<T>> words;
                hn::StoreU(compress_ids(d, hn::LoadU(words, from.categories + index), selected), words,
                           to.categories + offset);
                hn::StoreU(compress_ids(d, hn::LoadU(words, from.masks + index), selected), words, to.masks + offset);
            }
            offset += hn::CountTrue(d, selected);
        }
    }
    hn::StoreU(hn::Set(d, std::numeric_limits<T>::infinity()), d, to.x0 + offset);
    return static_cast<std::uint32_t>(offset);
}

template <class T, bool HasFilters>
void join_rows(const box_columns<T>& gathered, std::uint32_t row_count, slot_range candidates, pair_sink& sink) {
    const tag<T> d;
    const auto from = make_view(gathered);
    std::size_t size = sink.size;
    for (std::size_t index = candidates.begin; index < candidates.end; index += hn::Lanes(d)) {
        const auto block = box_lanes<T>::load(from, index);
        const auto touches_row = [&](std::size_t row) HWY_ATTR {
            const auto touching = block.touches_box({from.x0[row], from.y0[row], from.x1[row], from.y1[row]});
            if constexpr (!HasFilters) return touching;
            return hn::And(touching, test_filters(from, index, {from.categories[row], from.masks[row]}));
        };
        std::size_t row = 0;
        for (const auto stop = std::min<std::size_t>(index, row_count); row < stop; ++row) {
            size = block.emit_pairs(touches_row(row), from.tags[row], sink, size);
        }
        // A row within this block is tested only against the lanes after its own.
        for (const auto stop = std::min<std::size_t>(index + hn::Lanes(d) - 1, row_count); row < stop; ++row) {
            size = block.emit_pairs(hn::AndNot(hn::FirstN(d, row - index + 1), touches_row(row)), from.tags[row], sink,
                                    size);
        }
        size = flush_if_full(sink, size);
    }
    sink.size = static_cast<std::uint32_t>(size);
}

template <class T>
void join(const box_columns<T>& gathered, std::uint32_t row_count, slot_range candidates, pair_sink& sink) {
    (gathered.has_filters ? join_rows<T, true> : join_rows<T, false>)(gathered, row_count, candidates, sink);
}

template <class T>
void test_probes(const box_columns<T>& gathered, std::span<const probe<T>> probes, pair_sink& sink) {
    const auto from = make_view(gathered);
    std::size_t size = sink.size;
    const bool has_filters = gathered.has_filters;
    for (const probe<T> next : probes) {
        for (std::size_t index = next.candidates.begin; index < next.candidates.end; index += hn::Lanes(tag<T>())) {
            const auto block = box_lanes<T>::load(from, index);
            auto hits = block.touches_box(next.bounds);
            if (HWY_UNLIKELY(has_filters)) hits = hn::And(hits, test_filters(from, index, next.filter));
            size = flush_if_full(sink, block.emit_pairs(hits, next.tag, sink, size));
        }
    }
    sink.size = static_cast<std::uint32_t>(size);
}

template <class T>
void copy_chunks(const box_chunks<T>& source, std::span<const std::uint32_t> selected, box_columns<T>& target) {
    constexpr std::size_t prefetch_distance = 16;
    const quad_tag<T> d;
    const id_tag<quad_tag<T>> words;
    const box_quad<T>* const quads = source.get_quads();
    const chunk_tags* const tags = source.get_tags();
    const bool has_filters = source.has_filters();
    const auto to = make_view(target);
    std::size_t offset = 0;
    for (std::size_t index = 0; index < selected.size(); ++index) {
        if (index + prefetch_distance < selected.size()) prefetch_chunk(source, selected[index + prefetch_distance]);
        for (std::size_t lane = 0; lane < chunk_lanes; lane += hn::Lanes(d)) {
            const auto next = box_lanes<T, quad_tag<T>>::load(quads[selected[index]], tags[selected[index]], lane);
            hn::StoreU(next.x0, d, to.x0 + offset);
            hn::StoreU(next.y0, d, to.y0 + offset);
            hn::StoreU(next.x1, d, to.x1 + offset);
            hn::StoreU(next.y1, d, to.y1 + offset);
            hn::StoreU(next.tags, words, to.tags + offset);
            if (HWY_UNLIKELY(has_filters)) {
                const std::size_t storage_index = selected[index] * chunk_lanes + lane;
                hn::StoreU(hn::LoadU(words, source.get_categories() + storage_index), words, to.categories + offset);
                hn::StoreU(hn::LoadU(words, source.get_masks() + storage_index), words, to.masks + offset);
            }
            offset += hn::CountTrue(d, hn::Le(next.x0, next.x1));
        }
    }
}

template <class T>
constexpr box_kernels<T> kernels{compute_hull<T>, gather<T>, join<T>, test_probes<T>, flush, copy_chunks<T>};

const kernel_tables<box_kernels>* get_box_tables() {
    static constexpr std::tuple tables{kernels<float>, kernels<double>};
    return &tables;
}

}  // namespace
}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadscope::detail {
QUADSCOPE_DISPATCH(box_kernels, get_box_tables)
}  // namespace quadscope::detail
#endif
