#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <utility>

#include "common/parallel_executor.hpp"
#include "simd/build_kernels.hpp"

namespace quadscope::detail {

/// Whether a sort of `range` fits in a core's private caches.
inline bool fits_cache(slot_range range) {
    return range.size() <= 131'072;
}

/// The passes of a build over a range of points. Each runs on the threads of a parallel_executor.
template <class T>
class build_passes {
public:
    explicit build_passes(const parallel_executor& executor) : executor_(executor) {}

    [[nodiscard]] box<T> bounds(const point_view<T>& source, slot_range range) const {
        if (!should_parallelize(range)) return kernels_.bounds(source, range);
        std::array<box<T>, parallel_executor::max_chunks> chunk_bounds;
        executor_.for_each_chunk(
            range, [&](unsigned i, slot_range chunk) { chunk_bounds[i] = kernels_.bounds(source, chunk); });
        return std::accumulate(chunk_bounds.begin(), chunk_bounds.begin() + executor_.chunk_count(), chunk_bounds[0],
                               hull<T>);
    }

    void copy(const point_view<T>& source, slot_range range, const point_columns<T>& target) const {
        if (!should_parallelize(range)) return kernels_.copy(source, range, target);
        executor_.for_each_chunk(range, [&](unsigned, slot_range chunk) { kernels_.copy(source, chunk, target); });
    }

    /// Counts the points in each quadrant and, unless all are in one, partitions them into the same range of `target`.
    /// The partition is stable, so the result is independent of the thread count.
    [[nodiscard]] quadrant_counts partition(const point_view<T>& source, slot_range range, point<T> split,
                                            const point_columns<T>& target) const {
        if (should_parallelize(range)) return partition_in_chunks(source, range, split, target);
        const quadrant_counts counts = kernels_.count(source, range, split);
        if (!is_single_quadrant(counts, range))
            kernels_.partition(source, range, split, target, compute_starts(counts, range), counts);
        return counts;
    }

    /// Stably sorts the points by lattice cell into the same range of `target`. `starts` receives each cell's first
    /// slot, followed by `range.end`. Returns false, and moves nothing, if all points are in one cell.
    bool sort(const point_view<T>& source, slot_range range, const lattice<T>& cells, const point_columns<T>& target,
              std::uint32_t* starts) const {
        if (should_parallelize(range) && cells.levels <= max_parallel_levels) {
            return sort_in_chunks(source, range, cells, target, starts);
        }
        // Each cell's cursor ends at the next cell's start, so the cursors are kept one entry ahead.
        const std::span cursors(starts + 1, cells.cell_count());
        starts[0] = range.begin;
        std::ranges::fill(cursors, 0);
        kernels_.histogram(source, range, cells, target, fits_cache(range), cursors.data());
        if (range.size() == 0 || *std::ranges::find_if(cursors, std::identity()) == range.size()) {
            std::partial_sum(starts, starts + cursors.size() + 1, starts);
            return false;
        }
        std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), range.begin);
        kernels_.scatter(source, range, cells, target, fits_cache(range), cursors.data());
        return true;
    }

    static bool is_single_quadrant(const quadrant_counts& counts, slot_range range) {
        return std::max(std::max(counts[0], counts[1]), std::max(counts[2], counts[3])) == range.size();
    }

    static quadrant_counts compute_starts(const quadrant_counts& counts, slot_range range) {
        return {range.begin, range.begin + counts[0], range.begin + counts[0] + counts[1], range.end - counts[3]};
    }

private:
    static constexpr unsigned max_parallel_levels = 5;

    [[nodiscard]] bool should_parallelize(slot_range range) const {
        return executor_.thread_count() > 1 && range.size() >= 16'384;
    }

    [[gnu::noinline]] bool sort_in_chunks(const point_view<T>& source, slot_range range, const lattice<T>& cells,
                                          const point_columns<T>& target, std::uint32_t* starts) const {
        using table = std::array<std::uint32_t, 1U << 2 * max_parallel_levels>;
        alignas(64) std::array<table, parallel_executor::max_chunks> cursors;
        executor_.for_each_chunk(range, [&](unsigned i, slot_range chunk) {
            std::fill_n(cursors[i].begin(), cells.cell_count(), 0);
            kernels_.histogram(source, chunk, cells, target, false, cursors[i].data());
        });
        bool has_multiple_cells = true;
        starts[0] = range.begin;
        for (std::uint32_t key = 0; key < cells.cell_count(); ++key) {
            std::uint32_t slot = starts[key];
            for (table& chunk : std::span(cursors).first(executor_.chunk_count()))
                slot += std::exchange(chunk[key], std::uint32_t{slot});
            starts[key + 1] = slot;
            has_multiple_cells &= slot - starts[key] != range.size();
        }
        if (!has_multiple_cells) return false;
        executor_.for_each_chunk(range, [&](unsigned i, slot_range chunk) {
            kernels_.scatter(source, chunk, cells, target, false, cursors[i].data());
        });
        return true;
    }

    [[nodiscard]] quadrant_counts partition_in_chunks(const point_view<T>& source, slot_range range, point<T> split,
                                                      const point_columns<T>& target) const {
        const auto add = [](const quadrant_counts& a, const quadrant_counts& b) {
            return quadrant_counts{a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
        };
        std::array<quadrant_counts, parallel_executor::max_chunks> counts, starts;
        executor_.for_each_chunk(
            range, [&](unsigned i, slot_range chunk) { counts[i] = kernels_.count(source, chunk, split); });
        const auto counts_end = counts.begin() + executor_.chunk_count();
        const quadrant_counts total = std::accumulate(counts.begin(), counts_end, quadrant_counts{}, add);
        if (is_single_quadrant(total, range)) return total;

        std::exclusive_scan(counts.begin(), counts_end, starts.begin(), compute_starts(total, range), add);
        executor_.for_each_chunk(range, [&](unsigned i, slot_range chunk) {
            kernels_.partition(source, chunk, split, target, starts[i], counts[i]);
        });
        return total;
    }

    parallel_executor executor_;
    const build_kernels<T>& kernels_ = build_kernels<T>::get_best_table();
};

}  // namespace quadscope::detail
