#include <quadscope/detail/grid_layout.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <span>

#include "common/parallel_executor.hpp"
#include "point/build_passes.hpp"

namespace quadscope::detail {
namespace {

constexpr unsigned block_levels = 5;

template <class T>
grid_axis<T> make_axis(T low, T high, std::uint32_t cells) {
    using limits = std::numeric_limits<T>;
    const auto count = static_cast<T>(cells);
    return {low, count / std::clamp(high - low, limits::min() * count, limits::max() / 4), count - 1};
}

/// Returns the minimum coordinate that `axis` maps to `index` or higher, so that cell bounds contain exactly their
/// points.
template <class T>
T find_min_coordinate(const grid_axis<T>& axis, std::uint32_t index) {
    constexpr T max_value = std::numeric_limits<T>::max();
    const T estimate = std::min(axis.origin + static_cast<T>(index) / axis.scale, max_value);
    const T error = 4 * std::numeric_limits<T>::epsilon() * std::max(std::abs(estimate), std::abs(axis.origin));
    T lower = std::max(estimate - error, axis.origin);
    T upper = std::min(estimate + error, max_value);
    if (axis.compute_index(lower) >= index) lower = axis.origin;
    if (axis.compute_index(upper) < index) upper = max_value;
    T middle = std::midpoint(lower, upper);
    while (lower < middle && middle < upper) {
        (axis.compute_index(middle) < index ? lower : upper) = middle;
        middle = std::midpoint(lower, upper);
    }
    return upper;
}

}  // namespace

template <class T>
void grid_layout<T>::compute_grid_lines(const box<T>& world, unsigned depth) {
    const std::uint32_t cells = 1U << depth;
    const grid_axis<T> columns = make_axis(world.x0, world.x1, cells);
    const grid_axis<T> rows = make_axis(world.y0, world.y1, cells);
    if (columns == columns_ && rows == rows_) return;
    lines_.resize(cells);
    for (std::uint32_t i = 1; i < cells; ++i)
        lines_[i] = {find_min_coordinate(columns, i), find_min_coordinate(rows, i)};
    columns_ = columns;
    rows_ = rows;
}

template <class T>
void grid_layout<T>::build(point_view<T> input, const box<T>& world, const point_options<T>& options,
                           point_store<T>& sorted) {
    const slot_range all_slots{0, sorted.size()};
    const parallel_executor executor(options.threads, all_slots.size());
    const unsigned max_depth = std::min(options.max_depth, depth_limit);
    unsigned depth = 0;
    while (depth < max_depth && all_slots.size() > std::uint64_t{options.capacity} << 2 * depth) ++depth;

    depth_ = 0;
    if (depth == 0) {
        *this = {};
        build_passes<T>(executor).copy(input, all_slots, sorted.columns());
        return;
    }
    compute_grid_lines(world, depth);
    starts_.resize_discarding(((std::size_t{1} << 2 * depth) + 1) * sizeof(std::uint32_t));
    // If the world starts at (0, 0), the lattice and the axes compute identical indices.
    const auto leaves = world.x0 == 0 && world.y0 == 0 ? lattice<T>::try_create(world, depth) : std::nullopt;
    if (leaves && leaves->scale == point<T>{columns_.scale, rows_.scale} && !fits_cache(all_slots) &&
        depth > block_levels) {
        sort_in_blocks(input, executor, *leaves, sorted);
    } else {
        sort_in_one_pass(input, executor, depth, sorted);
    }
    depth_ = depth;
}

template <class T>
void grid_layout<T>::sort_in_one_pass(point_view<T> input, const parallel_executor& executor, unsigned depth,
                                      point_store<T>& sorted) {
    const slot_range all_slots{0, sorted.size()};
    scratch_.reset(0);
    keys_.resize_discarding(all_slots.size() * sizeof(std::uint32_t));
    auto* const keys = keys_.as<std::uint32_t>();
    executor.for_each_chunk(all_slots, [&](unsigned, slot_range chunk) {
        build_kernels<T>::get_best_table().compute_grid_keys(input, chunk, columns_, rows_, keys);
    });

    // Each leaf's cursor ends at the next leaf's start, so the cursors are kept one entry ahead.
    *starts_.as<std::uint32_t>() = 0;
    const std::span cursors(starts_.as<std::uint32_t>() + 1, std::size_t{1} << 2 * depth);
    std::ranges::fill(cursors, 0);
    for (std::uint32_t id = 0; id < all_slots.end; ++id) ++cursors[keys[id]];
    std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), 0U);
    const point_columns<T> target = sorted.columns();
    for (std::uint32_t id = 0; id < all_slots.end; ++id) {
        const std::uint32_t slot = cursors[keys[id]]++;
        target.xs[slot] = input.xs[id];
        target.ys[slot] = input.ys[id];
        target.ids[slot] = id;
    }
}

/// Sorts by blocks of cells and then within each block, so that the write cursors of each pass fit in the cache.
template <class T>
void grid_layout<T>::sort_in_blocks(point_view<T> input, const parallel_executor& executor, const lattice<T>& leaves,
                                    point_store<T>& sorted) {
    keys_.resize_discarding(0);
    const unsigned inner_levels = leaves.levels - block_levels;
    const auto block_side = static_cast<T>(1U << inner_levels);
    const lattice<T> blocks{{leaves.scale.x / block_side, leaves.scale.y / block_side}, {0, 0}, block_levels};
    std::array<std::uint32_t, (1U << 2 * block_levels) + 1> block_starts;
    const slot_range all_slots{0, sorted.size()};
    const point_columns<T> target = sorted.columns();
    if (const build_passes<T> passes(executor); !passes.sort(input, all_slots, blocks, target, block_starts.data())) {
        passes.copy(input, all_slots, target);
    }

    // Each thread has a scratch buffer for one block. It copies a block there and sorts it back into `target`.
    std::uint32_t max_block_size = 0;
    for (unsigned key = 0; key < blocks.cell_count(); ++key) {
        max_block_size = std::max(max_block_size, block_starts[key + 1] - block_starts[key]);
    }
    const unsigned threads = std::min(executor.thread_count(), all_slots.size() / max_block_size);
    // Over-allocates, so that a build of similar data does not reallocate.
    scratch_.reset(std::max(threads * max_block_size, all_slots.size() / 4));
    auto* const starts = starts_.as<std::uint32_t>();
    starts[0] = 0;
    std::atomic<unsigned> next{0};
    executor.run(threads, [&](unsigned thread) {
        const build_passes<T> passes(parallel_executor::make_serial());
        const point_columns<T> block_buffer = scratch_.columns().offset_by(thread * max_block_size);
        std::array<std::uint32_t, (1U << 2 * (depth_limit - block_levels)) + 1> local_starts;
        for (unsigned key = next++; key < blocks.cell_count(); key = next++) {
            const point<T> first{static_cast<T>(gather_bits(key)) * block_side,
                                 static_cast<T>(gather_bits(key >> 1U)) * block_side};
            const lattice<T> cells{leaves.scale, first, inner_levels};
            const std::uint32_t begin = block_starts[key];
            const slot_range local_range{0, block_starts[key + 1] - begin};
            passes.copy(target.offset_by(begin).view(), local_range, block_buffer);
            if (!passes.sort(block_buffer.view(), local_range, cells, target.offset_by(begin), local_starts.data())) {
                passes.copy(block_buffer.view(), local_range, target.offset_by(begin));
            }
            std::transform(local_starts.begin() + 1, local_starts.begin() + 1 + cells.cell_count(),
                           starts + 1 + std::size_t{key} * cells.cell_count(),
                           [&](std::uint32_t start) { return begin + start; });
        }
    });
}

template class grid_layout<float>;
template class grid_layout<double>;

}  // namespace quadscope::detail
