// find_pairs_within. The index divides the points into blocks that fit in the cache, and each block is sorted into a
// cell list of its own, which adapts the cell size to the local density. A pair belongs to the block of its lower slot.
#include <quadscope/point_index.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/parallel_executor.hpp"
#include "common/validation.hpp"
#include "point/instantiation.hpp"
#include "point/range_query.hpp"
#include "simd/build_kernels.hpp"
#include "simd/distance_estimate.hpp"
#include "simd/pair_kernels.hpp"

namespace quadscope {
namespace detail {
namespace {

/// Whether the points of `parent`, which is no leaf, would crowd into a few cells of one cell list.
template <class Index>
bool is_too_uneven(const Index& index, const cell& parent, double radius) {
    constexpr std::uint32_t min_size = 128, level_count = 3, max_fraction_inverse = 6;
    const double side = std::ldexp(double{half_side_of(index.world())}, 1 - static_cast<int>(parent.depth));
    // Cells cannot be smaller than the radius anyway.
    if (parent.size() < min_size || side < 2 * radius * std::sqrt(parent.size())) return false;
    cell densest = parent;
    for (unsigned level = 0; level < level_count && !densest.is_leaf; ++level)
        densest = std::ranges::max(index.children(densest), {}, &cell::size);
    return !densest.is_leaf && densest.size() > parent.size() / max_fraction_inverse;
}

/// Finds the pairs of one block after another. Used by one thread only.
template <class T, class Layout>
class block_pair_finder {
public:
    block_pair_finder(const point_index<T, Layout>& index, const Layout& layout, const point_view<T>& points,
                      double radius, std::vector<id_pair>& pairs)
        : index_(index), layout_(layout), points_(points), radius_(radius), output_{pairs} {}

    /// Overwrites the start of the output vector, which may grow, with the pairs of `blocks`. Returns their number.
    std::size_t find_pairs(std::span<const slot_range> blocks) {
        output_.pair_count = 0;
        for (const slot_range block : blocks) find_block_pairs(block);
        return output_.pair_count;
    }

private:
    static constexpr std::uint32_t max_cells_per_point = 2, max_cells_per_side = 256, reach = cell_rows::column_reach;
    /// A bound on (columns + 2 * reach) * (rows + 2) + 2, where each count may be rounded up by one.
    static constexpr std::size_t max_start_count =
        max_cells_per_point * max_pair_block_size + 8 * reach * max_cells_per_side;
    static constexpr std::size_t padding = point_store<float>::padding;

    /// The storage of a local_point_view.
    struct local_columns {
        /// The extra cache line keeps the same entry of the columns out of the same cache set.
        static constexpr std::size_t size = max_pair_block_size + padding + 16;

        std::array<float, size> xs, ys;
        std::array<std::uint32_t, size> ids, slots, keys;

        [[nodiscard]] point_view<float> get_points() const { return {xs.data(), ys.data(), ids.data()}; }
        [[nodiscard]] local_point_view get_view(std::uint32_t count) const {
            return {get_points(), slots.data(), keys.data(), count};
        }
    };

    void find_block_pairs(slot_range block) {
        auto is_pair = [&](id_pair slots) {
            return contains(circle<double>{to_double(points_.at(slots.first)), radius_}, points_.at(slots.second));
        };
        const box<T> bounds = build_kernels<T>::get_best_table().bounds(points_, block);
        choose_cells(bounds, block.size());
        sort_block(block);
        kernels_.find_inner_pairs(cells_, cells_.sorted, slot_pair_test(is_pair), output_);
        find_halo_pairs(expand_box<T>(to_double(bounds), radius_), block.end, slot_pair_test(is_pair));
    }

    /// Sets the local coordinates, whose unit is the height of a row, and the cells.
    void choose_cells(const box<T>& bounds, std::uint32_t count) {
        using limits = std::numeric_limits<T>;
        const double width = double{bounds.x1} - bounds.x0, height = double{bounds.y1} - bounds.y0,
                     side = std::max(width, height);
        // The margin on the radius exceeds the rounding error of local coordinates.
        const double row_height =
            std::max({radius_ * 1.001, std::sqrt(width / (max_cells_per_point * count) * reach) * std::sqrt(height),
                      side / std::min(max_cells_per_side, count), double{limits::min()} * 4096});
        if (std::max(side, row_height) < limits::max() / 8) {
            origin_ = {bounds.x0, bounds.y0};
            scale_ = static_cast<T>(1 / row_height);
            columns_ = {0, reach, static_cast<float>(std::floor(width / row_height * reach))};
            rows_ = {0, 1, static_cast<float>(std::floor(height / row_height))};
            // Each of the four local coordinates of a pair is rounded twice. A halo point is at most 2 outside the
            // block.
            const double error = (side * scale_ + 2) * 4 * std::numeric_limits<float>::epsilon();
            cells_.inner_threshold = radius_thresholds<float>(std::max(radius_ * scale_ - error, 0.0)).inner;
            cells_.outer_threshold = radius_thresholds<float>(radius_ * scale_ + error).outer;
        } else {  // All local coordinates are 0, and all pairs are tested exactly.
            origin_ = {}, scale_ = 0, columns_ = rows_ = {};
            cells_.inner_threshold = -1, cells_.outer_threshold = 1;
        }
        cells_.row_stride = static_cast<std::uint32_t>(columns_.last) + 1 + 2 * reach;
    }

    void compute_keys(local_columns& target, std::uint32_t count) const {
        float_kernels_.compute_row_major_keys(target.get_points(), count, columns_, rows_, cells_.row_stride,
                                              target.keys.data());
    }

    /// Fills the coordinates and keys of `unsorted_`.
    void convert_points(const T* xs, const T* ys, std::uint32_t count) {
        kernels_.convert_to_local(xs, count, origin_.x, scale_, unsorted_.xs.data());
        kernels_.convert_to_local(ys, count, origin_.y, scale_, unsorted_.ys.data());
        compute_keys(unsorted_, count);
    }

    void sort_block(slot_range block) {
        const std::uint32_t stride = cells_.row_stride, count = block.size();
        convert_points(points_.xs + block.begin, points_.ys + block.begin, count);
        // Key 0 is the first cell within the empty border. A cell's cursor ends at the next cell's start, so the
        // cursors are kept one entry ahead.
        const std::span all_starts(starts_.data(), (static_cast<std::size_t>(rows_.last) + 3) * stride + 2);
        std::uint32_t* const starts = starts_.data() + stride + reach;
        std::ranges::fill(all_starts, 0);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < count; ++i) ++(starts + 2)[unsorted_.keys[i]];
        std::uint32_t total = 0;
#pragma GCC unroll 8
        for (std::uint32_t& start : all_starts) start = total += start;
        const std::uint32_t* const ids = points_.ids + block.begin;
#pragma GCC unroll 2
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t target = (starts + 1)[unsorted_.keys[i]]++;
            sorted_.xs[target] = unsorted_.xs[i], sorted_.ys[target] = unsorted_.ys[i];
            sorted_.ids[target] = ids[i], sorted_.slots[target] = block.begin + i;
        }
        compute_keys(sorted_, count);
        // The kernel masks these entries, but arbitrary bits could be denormals, which are slow.
        std::fill_n(sorted_.xs.data() + count, padding, 0);
        std::fill_n(sorted_.ys.data() + count, padding, 0);
        cells_.sorted = sorted_.get_view(count);
        cells_.starts = starts;
    }

    /// Tests the points in `halo` from `first_slot` on against the block.
    void find_halo_pairs(const box<T>& halo, std::uint32_t first_slot, slot_pair_test is_pair) {
        auto test_slots = [&](id_span slots) {
            std::array<T, max_listed_id_count> xs, ys;
            const auto count = static_cast<std::uint32_t>(slots.size());
            for (std::uint32_t i = 0; i < count; ++i) {
                const std::uint32_t slot = unsorted_.slots[i] = slots[i];
                xs[i] = points_.xs[slot], ys[i] = points_.ys[slot], unsorted_.ids[i] = points_.ids[slot];
            }
            convert_points(xs.data(), ys.data(), count);
            kernels_.find_outer_pairs(cells_, unsorted_.get_view(count), is_pair, output_);
        };
        const range_query slot_query(index_, layout_, point_view<T>{points_.xs, points_.ys, nullptr});
        const auto test_ranges = [&](std::span<const slot_range> ranges) {
            return slot_query.list_inside(ranges, halo, id_sink(test_slots));
        };
        range_batch later_ranges(test_ranges);
        const auto add_ranges = [&](std::span<const slot_range> ranges) {
            for (const slot_range range : ranges)
                later_ranges.add({std::max(range.begin, first_slot), std::max(range.end, first_slot)});
            return true;
        };
        slot_query.search_ranges(halo, add_ranges, add_ranges);
        later_ranges.flush();
    }

    const point_index<T, Layout>& index_;
    const Layout& layout_;
    point_view<T> points_;
    double radius_;
    pair_output output_;
    const build_kernels<float>& float_kernels_ = build_kernels<float>::get_best_table();
    const pair_kernels<T>& kernels_ = pair_kernels<T>::get_best_table();
    point<T> origin_{};
    T scale_ = 0;
    grid_axis<float> columns_, rows_;
    cell_rows cells_{};
    local_columns unsorted_, sorted_;
    std::array<std::uint32_t, max_start_count> starts_;
};

/// The points of one job of find_pairs_in_rounds.
constexpr std::uint32_t pair_job_size = 2 * max_pair_block_size;

/// In each round, a few jobs find pairs in buffers of their own, which are then copied to `pairs` in order. So the
/// order is that of one thread, and the buffers stay in the cache.
template <class MakeFinder>
void find_pairs_in_rounds(const parallel_executor& executor, std::span<const slot_range> blocks,
                          const MakeFinder& make_finder, std::vector<id_pair>& pairs) {
    struct alignas(64) job {
        std::vector<id_pair> buffer;
        std::invoke_result_t<MakeFinder, std::vector<id_pair>&> finder;
        std::span<const slot_range> blocks;
        std::size_t pair_count, offset;
    };
    std::vector<job> jobs(
        std::min(executor.chunk_count(), blocks.back().end / (4 * pair_job_size) + executor.thread_count()));
    std::size_t pair_count = 0;
    while (!blocks.empty()) {
        unsigned job_count = 0;
        for (; job_count < jobs.size() && !blocks.empty(); ++job_count) {
            const auto end =
                std::ranges::lower_bound(blocks, blocks.front().begin + pair_job_size, {}, &slot_range::begin);
            jobs[job_count].blocks = {blocks.begin(), end};
            blocks = {end, blocks.end()};
        }
        executor.run(job_count, [&](unsigned index) {
            job& current = jobs[index];
            if (!current.finder) current.finder = make_finder(current.buffer);
            current.pair_count = current.finder->find_pairs(current.blocks);
        });
        for (job& current : std::span(jobs).first(job_count))
            current.offset = std::exchange(pair_count, pair_count + current.pair_count);
        if (pairs.size() < pair_count) pairs.resize(pair_count);
        executor.run(job_count, [&](unsigned index) {
            std::uninitialized_copy_n(jobs[index].buffer.data(), jobs[index].pair_count,
                                      pairs.data() + jobs[index].offset);
        });
    }
    pairs.resize(pair_count);
}

}  // namespace
}  // namespace detail

template <class T, class Layout>
void point_index<T, Layout>::find_pairs_within(double radius, std::vector<id_pair>& pairs, int thread_count) const {
    using detail::slot_range;
    detail::validate_thread_count(thread_count);
    if (std::isnan(radius)) throw std::invalid_argument("radius must be a number, got NaN");
    if (radius < 0) return pairs.clear();
    std::vector<slot_range> blocks;
    const auto should_split = [&](const cell& parent) { return detail::is_too_uneven(*this, parent, radius); };
    detail::list_blocks(*this, root(), detail::max_pair_block_size, should_split, blocks);

    constexpr std::uint32_t min_points_per_thread =
        65'536;  // With fewer, allocating the jobs' buffers cancels the gain.
    const detail::parallel_executor executor(thread_count, store_.size(), min_points_per_thread);
    const auto make_finder = [&](std::vector<id_pair>& output) {
        return std::make_unique<detail::block_pair_finder<T, Layout>>(*this, layout_, store_.view(), radius, output);
    };
    if (executor.thread_count() == 1) {
        pairs.resize(make_finder(pairs)->find_pairs(blocks));
    } else {
        detail::find_pairs_in_rounds(executor, blocks, make_finder, pairs);
    }
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type.
#define QUADSCOPE_INSTANTIATE_PAIRS(index) \
    template void index::find_pairs_within(double, std::vector<id_pair>&, int) const;

QUADSCOPE_FOR_EACH_POINT_INDEX(QUADSCOPE_INSTANTIATE_PAIRS)

}  // namespace quadscope
