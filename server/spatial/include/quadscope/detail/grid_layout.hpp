#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <quadscope/cell.hpp>
#include <quadscope/detail/buffer.hpp>
#include <quadscope/detail/lattice.hpp>
#include <quadscope/detail/point_store.hpp>
#include <quadscope/point_options.hpp>

namespace quadscope::detail {

class parallel_executor;

/// Maps a coordinate to its column or row. Exact query results require only that the mapping is monotonic.
template <class T>
struct grid_axis {
    T origin = 0;
    T scale = 1;  ///< Cells per unit; finite and positive.
    T last = 0;   ///< The greatest index.

    [[nodiscard]] std::uint32_t compute_index(T coordinate) const {
        return static_cast<std::uint32_t>(std::min(std::max((coordinate - origin) * scale, T{0}), last));
    }
    friend bool operator==(const grid_axis&, const grid_axis&) = default;
};

/// Moves bit i of a 16-bit number to bit 2i.
constexpr std::uint32_t spread_bits(std::uint32_t v) {
    v = (v | v << 8U) & 0x00ff00ffU;
    v = (v | v << 4U) & 0x0f0f0f0fU;
    v = (v | v << 2U) & 0x33333333U;
    return (v | v << 1U) & 0x55555555U;
}

/// Moves bit 2i to bit i, and drops the odd bits.
constexpr std::uint32_t gather_bits(std::uint32_t v) {
    v &= 0x55555555U;
    v = (v | v >> 1U) & 0x33333333U;
    v = (v | v >> 2U) & 0x0f0f0f0fU;
    v = (v | v >> 4U) & 0x00ff00ffU;
    return (v | v >> 8U) & 0x0000ffffU;
}

constexpr std::uint32_t morton_key(std::uint32_t column, std::uint32_t row) {
    return spread_bits(column) | spread_bits(row) << 1U;
}

/// The cells of a point_grid, in Morton order, so that each aligned block of them is one range of slots.
/// A cell's `node` is the key of its first leaf.
template <class T>
class grid_layout {
public:
    static constexpr unsigned depth_limit = 12;

    /// Fills `sorted`, which has the input's size and bounds, so that each cell's points are adjacent.
    void build(point_view<T> input, const box<T>& world, const point_options<T>& options, point_store<T>& sorted);

    [[nodiscard]] tree_shape shape() const { return {count_leaves_below(0), count_leaves_below(0), depth_}; }
    [[nodiscard]] std::size_t memory_bytes() const {
        return starts_.size() + keys_.size() + scratch_.memory_bytes() + lines_.capacity() * sizeof(point<T>);
    }

    [[nodiscard]] const grid_axis<T>& columns() const { return columns_; }
    [[nodiscard]] const grid_axis<T>& rows() const { return rows_; }
    /// Returns the slots of `count` leaves starting at `key`. The grid must have more than one cell.
    [[nodiscard]] slot_range slots(std::uint32_t key, std::uint32_t count = 1) const {
        const auto* starts = starts_.as<const std::uint32_t>();
        return {starts[key], starts[key + count]};
    }

    [[nodiscard]] point<std::uint32_t> locate(point<T> p) const {
        return {columns_.compute_index(p.x), rows_.compute_index(p.y)};
    }
    [[nodiscard]] unsigned get_located_level_count() const { return depth_; }

    [[nodiscard]] cell get_child(const cell& parent, std::uint32_t i) const {
        const std::uint32_t depth = parent.depth + 1, leaves = count_leaves_below(depth),
                            key = parent.node + i * leaves;
        const slot_range range = slots(key, leaves);
        return {range.begin, range.end, depth, depth == depth_, key};
    }
    [[nodiscard]] point<T> split_point(const cell& parent) const {
        const std::uint32_t bottom_right = parent.node + 3 * count_leaves_below(parent.depth + 1);
        return {lines_[gather_bits(bottom_right)].x, lines_[gather_bits(bottom_right >> 1U)].y};
    }
    [[nodiscard]] std::size_t leaf_count(const cell& parent) const { return count_leaves_below(parent.depth); }

private:
    [[nodiscard]] std::uint32_t count_leaves_below(unsigned depth) const { return 1U << 2 * (depth_ - depth); }
    void compute_grid_lines(const box<T>& world, unsigned depth);
    void sort_in_one_pass(point_view<T> input, const parallel_executor& executor, unsigned depth,
                          point_store<T>& sorted);
    void sort_in_blocks(point_view<T> input, const parallel_executor& executor, const lattice<T>& leaves,
                        point_store<T>& sorted);

    unsigned depth_ = 0;
    grid_axis<T> columns_, rows_;
    std::vector<point<T>> lines_;  ///< The minimum x of column i and the minimum y of row i.
    buffer starts_;                ///< The first slot of each leaf, and then the number of points.
    buffer keys_;                  ///< Scratch: each input point's leaf.
    point_store<T> scratch_;       ///< Scratch: the points in the order of their blocks.
};

}  // namespace quadscope::detail
