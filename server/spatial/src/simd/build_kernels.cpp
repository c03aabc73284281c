#include "simd/build_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/build_kernels.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include <hwy/cache_control.h>

#include "simd/dispatch.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE hn::Vec<D> load_ids(D d, const std::uint32_t* ids, std::uint32_t slot, std::uint32_t count) {
    if (ids == nullptr) return hn::Add(hn::Iota(d, 0), hn::Set(d, slot));
    return count == lane_count(d) ? hn::LoadU(d, ids + slot) : load_first(d, ids + slot, count);
}

template <class T>
box<T> bounds(const point_view<T>& from, slot_range range) {
    const tag<T> d;
    const std::uint32_t lanes = lane_count(d);
    constexpr T infinity = std::numeric_limits<T>::infinity();
    auto x0 = hn::Set(d, infinity), y0 = x0, x1 = hn::Set(d, -infinity), y1 = x1;
    auto has_nan = hn::FirstN(d, 0);  // Min and Max may drop a NaN.
    std::uint32_t slot = range.begin;
    for (; range.end - slot >= lanes; slot += lanes) {
        const auto x = hn::LoadU(d, from.xs + slot), y = hn::LoadU(d, from.ys + slot);
        x0 = hn::Min(x0, x), x1 = hn::Max(x1, x);
        y0 = hn::Min(y0, y), y1 = hn::Max(y1, y);
        has_nan = hn::Or(has_nan, hn::IsNaN(hn::Add(x, y)));
    }
    box<T> result{hn::GetLane(hn::MinOfLanes(d, x0)), hn::GetLane(hn::MinOfLanes(d, y0)),
                  hn::GetLane(hn::MaxOfLanes(d, x1)), hn::GetLane(hn::MaxOfLanes(d, y1))};
    bool is_valid = hn::AllFalse(d, has_nan);
    for (; slot < range.end; ++slot) {
        const point<T> p = from.at(slot);
        result = hull(result, {p.x, p.y, p.x, p.y});
        is_valid &= !std::isnan(p.x + p.y);
    }
    return is_valid ? result : box<T>{-infinity, -infinity, infinity, infinity};
}

template <class T>
quadrant_counts count(const point_view<T>& from, slot_range range, point<T> split) {
    const tag<T> d;
    const std::uint32_t lanes = lane_count(d);
    const auto split_x = hn::Set(d, split.x), split_y = hn::Set(d, split.y);
    std::uint32_t right = 0, below = 0, both = 0;
    const auto add = [&](auto is_right, auto is_below) HWY_ATTR {
        right += hn::CountTrue(d, is_right);
        below += hn::CountTrue(d, is_below);
        both += hn::CountTrue(d, hn::And(is_right, is_below));
    };
    std::uint32_t slot = range.begin;
    for (; range.end - slot >= lanes; slot += lanes) {
        add(hn::Ge(hn::LoadU(d, from.xs + slot), split_x), hn::Ge(hn::LoadU(d, from.ys + slot), split_y));
    }
    if constexpr (has_cheap_masks) {
        const std::uint32_t remaining = range.end - slot;
        const auto valid = hn::FirstN(d, remaining);
        add(hn::And(valid, hn::Ge(load_first(d, from.xs + slot, remaining), split_x)),
            hn::And(valid, hn::Ge(load_first(d, from.ys + slot, remaining), split_y)));
    } else {
        for (; slot < range.end; ++slot) {
            const unsigned index = quadrant_of(from.at(slot), split);
            right += index & 1U, below += index >> 1U, both += index == 3 ? 1 : 0;
        }
    }
    return {range.size() - right - below + both, right - both, below - both, both};
}

template <class T>
void partition(const point_view<T>& source, slot_range range, point<T> split, const point_columns<T>& target,
               const quadrant_counts& starts, const quadrant_counts& counts) {
    const tag<T> d;
    const id_tag<tag<T>> di;
    const std::uint32_t lanes = lane_count(d);
    // Copies, since the compiler must assume that a vector store changes whatever a reference points to.
    const point_view<T> from = source;
    const point_columns<T> to = target;
    std::size_t next[4] = {starts[0], starts[1], starts[2], starts[3]};
    const std::size_t ends[4] = {next[0] + counts[0], next[1] + counts[1], next[2] + counts[2], next[3] + counts[3]};
    const auto split_x = hn::Set(d, split.x), split_y = hn::Set(d, split.y);

    const auto distribute = [&](auto x, auto y, auto ids, auto valid) HWY_ATTR __attribute__((always_inline)) {
        const auto append = [&](std::size_t index, auto selected) HWY_ATTR __attribute__((always_inline)) {
            const std::size_t offset = next[index];
            const std::size_t added = hn::CountTrue(d, selected);
            next[index] += added;
            // A whole vector may be stored while its surplus lanes fall on slots that are yet to be filled.
            const std::size_t stored = !has_cheap_masks && offset + lanes <= ends[index] ? lanes : added;
            store_first(compress(x, selected), d, to.xs + offset, stored);
            store_first(compress(y, selected), d, to.ys + offset, stored);
            store_first(compress_ids(d, ids, selected), di, to.ids + offset, stored);
        };
        const auto right = hn::Ge(x, split_x);
        const auto above = hn::And(valid, hn::Lt(y, split_y)), below = hn::And(valid, hn::Ge(y, split_y));
        append(0, hn::AndNot(right, above));
        append(1, hn::And(right, above));
        append(2, hn::AndNot(right, below));
        append(3, hn::And(right, below));
    };

    std::uint32_t slot = range.begin;
    // Without masks a short range would spend its time on partial stores.
    if (has_cheap_masks || (lanes > 1 && range.size() >= 16 * lanes)) {
        for (; range.end - slot >= lanes; slot += lanes) {
            distribute(hn::LoadU(d, from.xs + slot), hn::LoadU(d, from.ys + slot), load_ids(di, from.ids, slot, lanes),
                       hn::FirstN(d, lanes));
        }
    }
    if constexpr (has_cheap_masks) {
        const std::uint32_t remaining = range.end - slot;
        distribute(load_first(d, from.xs + slot, remaining), load_first(d, from.ys + slot, remaining),
                   load_ids(di, from.ids, slot, remaining), hn::FirstN(d, remaining));
    } else {
        std::size_t cursors[4] = {next[0], next[1], next[2],
                                  next[3]};  // Indexing `next` would take it out of registers.
        for (; slot < range.end; ++slot) {
            const point<T> p = from.at(slot);
            const std::size_t offset = cursors[quadrant_of(p, split)]++;
            to.xs[offset] = p.x, to.ys[offset] = p.y;
            to.ids[offset] = from.ids == nullptr ? slot : from.ids[slot];
        }
    }
}

template <class T>
void copy(const point_view<T>& source, slot_range range, const point_columns<T>& target) {
    const tag<T> d;
    const id_tag<tag<T>> di;
    const std::uint32_t lanes = lane_count(d);
    const point_view<T> from = source;
    const point_columns<T> to = target;
    const auto copy_lanes = [&](std::uint32_t slot, std::uint32_t count) HWY_ATTR __attribute__((always_inline)) {
        store_first(load_first(d, from.xs + slot, count), d, to.xs + slot, count);
        store_first(load_first(d, from.ys + slot, count), d, to.ys + slot, count);
        store_first(load_ids(di, from.ids, slot, count), di, to.ids + slot, count);
    };
    if (range.size() < lanes) {
        copy_lanes(range.begin, range.size());
        return;
    }
    for (std::uint32_t slot = range.begin; range.end - slot > lanes; slot += lanes) copy_lanes(slot, lanes);
    copy_lanes(range.end - lanes, lanes);
}

/// Clamps integral `values` to [0, `last`] and converts them to integers. `last` must be below 2^16.
template <class D>
HWY_INLINE hn::Vec<id_tag<D>> to_clamped_index(D d, hn::Vec<D> values, hn::TFromD<D> last) {
    const hn::Rebind<float, D> narrow;
    const auto clamped = hn::Min(hn::Max(values, hn::Zero(d)), hn::Set(d, last));
    // Adding 2^23 leaves the number in a float's low bits, without the overflow checks of a conversion.
    auto shifted = hn::Set(narrow, 0x1p23F);
    if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
        shifted = hn::Add(shifted, clamped);
    } else {
        shifted = hn::Add(shifted, hn::DemoteTo(narrow, clamped));
    }
    return hn::And(hn::BitCast(id_tag<D>(), shifted), hn::Set(id_tag<D>(), 0xffffU));
}

/// spread_bits for the low byte of each half of a lane.
template <class D>
HWY_INLINE hn::Vec<D> spread_bytes(D d, hn::Vec<D> v) {
    v = hn::And(hn::Or(v, hn::ShiftLeft<4>(v)), hn::Set(d, 0x0f0f0f0fU));
    v = hn::And(hn::Or(v, hn::ShiftLeft<2>(v)), hn::Set(d, 0x33333333U));
    return hn::And(hn::Or(v, hn::ShiftLeft<1>(v)), hn::Set(d, 0x55555555U));
}

template <class D>
HWY_INLINE hn::Vec<id_tag<D>> compute_lattice_keys(D d, hn::Vec<D> x, hn::Vec<D> y,
                                                   const lattice<hn::TFromD<D>>& cells) {
    const id_tag<D> di;
    const auto last = static_cast<hn::TFromD<D>>((1U << cells.levels) - 1);
    const auto column = hn::Sub(hn::Floor(hn::Mul(x, hn::Set(d, cells.scale.x))), hn::Set(d, cells.first.x));
    const auto row = hn::Sub(hn::Floor(hn::Mul(y, hn::Set(d, cells.scale.y))), hn::Set(d, cells.first.y));
    const auto both =
        spread_bytes(di, hn::Or(to_clamped_index(d, column, last), hn::ShiftLeft<16>(to_clamped_index(d, row, last))));
    return hn::And(hn::Or(both, hn::ShiftRight<15>(both)), hn::Set(di, 0xffffU));
}

/// Computing keys on each pass, a block at a time, costs less than storing them for all points.
template <class T>
class key_block {
public:
    static constexpr std::size_t capacity = 128;

    /// Computes the keys of up to `capacity` points in [`start`, `end`).
    HWY_INLINE key_block(const point_view<T>& from, std::size_t start, std::size_t end, const lattice<T>& cells)
        : size_(std::min(capacity, end - start)) {
        const tag<T> d;
        const id_tag<tag<T>> di;
        const T *const xs = from.xs + start, *const ys = from.ys + start;
        std::size_t i = 0;
        for (; i + lane_count(d) <= size_; i += lane_count(d)) {
            hn::Store(compute_lattice_keys(d, hn::LoadU(d, xs + i), hn::LoadU(d, ys + i), cells), di, keys_ + i);
        }
        if (i == size_) return;
        hn::Store(compute_lattice_keys(d, load_first(d, xs + i, size_ - i), load_first(d, ys + i, size_ - i), cells),
                  di, keys_ + i);
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    std::uint32_t operator[](std::size_t i) const { return keys_[i]; }

private:
    alignas(64) std::uint32_t keys_[capacity];
    std::size_t size_;
};

/// Prefetches one key_block's range of `column`.
template <class Value>
HWY_INLINE void prefetch_block(const Value* column, std::size_t start) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < key_block<float>::capacity; i += 64 / sizeof(Value)) hwy::Prefetch(column + start + i);
}

template <class T>
HWY_INLINE void prefetch_ahead(const point_view<T>& from, std::size_t start, std::size_t end) {
    constexpr std::size_t prefetch_distance = 4 * key_block<T>::capacity;
    if (start + prefetch_distance + key_block<T>::capacity > end) return;
    prefetch_block(from.xs, start + prefetch_distance);
    prefetch_block(from.ys, start + prefetch_distance);
}

template <class T>
void histogram(const point_view<T>& source, slot_range range, const lattice<T>& cells_argument,
               const point_columns<T>& to, bool fits_cache, std::uint32_t* counts) {
    const point_view<T> from = source;
    const lattice<T> cells = cells_argument;
    for (std::size_t start = range.begin; start < range.end; start += key_block<T>::capacity) {
        const key_block<T> keys(from, start, range.end, cells);
        prefetch_ahead(from, start, range.end);
        // The scatter that follows writes at random, where no hardware prefetcher can help it.
        if (fits_cache && keys.size() == key_block<T>::capacity) {
            prefetch_block(to.xs, start), prefetch_block(to.ys, start), prefetch_block(to.ids, start);
            if (from.ids != nullptr) prefetch_block(from.ids, start);
        }
        const std::size_t size = keys.size();
#pragma GCC unroll 4
        for (std::size_t i = 0; i < size; ++i) ++counts[keys[i]];
    }
}

template <bool HasIds, bool FitsCache, class T>
HWY_NOINLINE void scatter_blocks(const point_view<T> from, slot_range range, const lattice<T> cells,
                                 const point_columns<T> to, std::uint32_t* cursors) {
    for (std::size_t start = range.begin; start < range.end; start += key_block<T>::capacity) {
        const key_block<T> keys(from, start, range.end, cells);
        if constexpr (!FitsCache) prefetch_ahead(from, start, range.end);
        const std::size_t size = keys.size();
#pragma GCC unroll 4
        for (std::size_t i = 0; i < size; ++i) {
            const std::size_t offset = cursors[keys[i]]++;
            to.xs[offset] = from.xs[start + i];
            to.ys[offset] = from.ys[start + i];
            to.ids[offset] = HasIds ? from.ids[start + i] : static_cast<std::uint32_t>(start + i);
            if constexpr (!FitsCache) {
                constexpr std::size_t next_line = 16;  // Within the columns' padding.
                hwy::Prefetch(to.xs + offset + next_line), hwy::Prefetch(to.ys + offset + next_line);
                hwy::Prefetch(to.ids + offset + next_line);
            }
        }
    }
}

template <class T>
void scatter(const point_view<T>& from, slot_range range, const lattice<T>& cells, const point_columns<T>& to,
             bool fits_cache, std::uint32_t* cursors) {
    if (fits_cache) {
        (from.ids != nullptr ? scatter_blocks<true, true, T> : scatter_blocks<false, true, T>)(from, range, cells, to,
                                                                                               cursors);
    } else {
        (from.ids != nullptr ? scatter_blocks<true, false, T> : scatter_blocks<false, false, T>)(from, range, cells, to,
                                                                                                 cursors);
    }
}

/// grid_axis::compute_index for a vector.
template <class D>
HWY_INLINE hn::Vec<id_tag<D>> compute_indices(D d, hn::Vec<D> coordinates, const grid_axis<hn::TFromD<D>>& axis) {
    const auto scaled = hn::Mul(hn::Sub(coordinates, hn::Set(d, axis.origin)), hn::Set(d, axis.scale));
    return to_clamped_index(d, hn::Floor(scaled), axis.last);
}

/// grid_axis::compute_index followed by spread_bits, for a vector.
template <class D>
HWY_INLINE hn::Vec<id_tag<D>> spread_index(D d, hn::Vec<D> coordinates, const grid_axis<hn::TFromD<D>>& axis) {
    const id_tag<D> di;
    const auto index = compute_indices(d, coordinates, axis);
    return spread_bytes(di, hn::And(hn::Or(index, hn::ShiftLeft<8>(index)), hn::Set(di, 0x00ff00ffU)));
}

template <class T>
void compute_grid_keys(const point_view<T>& from, slot_range range, const grid_axis<T>& columns,
                       const grid_axis<T>& rows, std::uint32_t* keys) {
    const tag<T> d;
    const std::uint32_t lanes = lane_count(d);
    std::uint32_t slot = range.begin;
    for (; range.end - slot >= lanes; slot += lanes) {
        const auto x = spread_index(d, hn::LoadU(d, from.xs + slot), columns);
        const auto y = spread_index(d, hn::LoadU(d, from.ys + slot), rows);
        hn::StoreU(hn::Or(x, hn::ShiftLeft<1>(y)), id_tag<tag<T>>(), keys + slot);
    }
    for (; slot < range.end; ++slot) {
        keys[slot] = morton_key(columns.compute_index(from.xs[slot]), rows.compute_index(from.ys[slot]));
    }
}

template <class T>
void compute_row_major_keys(const point_view<T>& source, std::uint32_t count, const grid_axis<T>& columns_argument,
                            const grid_axis<T>& rows_argument, std::uint32_t row_stride, std::uint32_t* keys) {
    const tag<T> d;
    const id_tag<tag<T>> di;
    const point_view<T> from = source;
    const grid_axis<T> columns = columns_argument, rows = rows_argument;
    std::uint32_t slot = 0;
    for (; count - slot >= lane_count(d); slot += lane_count(d)) {
        const auto column = compute_indices(d, hn::LoadU(d, from.xs + slot), columns);
        const auto row = compute_indices(d, hn::LoadU(d, from.ys + slot), rows);
        hn::StoreU(hn::Add(hn::Mul(row, hn::Set(di, row_stride)), column), di, keys + slot);
    }
    for (; slot < count; ++slot)
        keys[slot] = rows.compute_index(from.ys[slot]) * row_stride + columns.compute_index(from.xs[slot]);
}

template <class T>
constexpr build_kernels<T> kernels{bounds<T>,    count<T>,   partition<T>,         copy<T>,
                                   histogram<T>, scatter<T>, compute_grid_keys<T>, compute_row_major_keys<T>};

const kernel_tables<build_kernels>* get_build_tables() {
    static constexpr std::tuple tables{kernels<float>, kernels<double>};
    return &tables;
}

}  // namespace
}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadscope::detail {
QUADSCOPE_DISPATCH(build_kernels, get_build_tables)
}  // namespace quadscope::detail
#endif
