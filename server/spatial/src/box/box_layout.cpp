#include "box/box_layout.hpp"

#include <bit>
#include <cmath>

#include <hwy/cache_control.h>

#include "box/box_placement.hpp"
#include "simd/box_build_kernels.hpp"

namespace quadscope::detail {
namespace {

/// Builds several levels in each pass over the boxes of a node. The pass counts the boxes in a pyramid of grids, one
/// for each level, and derives the nodes from the counts. A cell of the last grid that must split gets a later pass.
template <class T>
class layout_builder {
public:
    layout_builder(box_store<T>& store, const box_options<T>& options) : store_(store), options_(options) {}

    box_vector<std::uint32_t> build(std::span<const box<T>> boxes) {
        box_vector<std::uint32_t> box_nodes(boxes.size()), subset_nodes;
        box_vector<box<T>> subset_boxes;
        store_.nodes.front().count = static_cast<std::uint32_t>(boxes.size());
        run_pass(0, boxes, box_nodes, [](std::size_t index) { return static_cast<std::uint32_t>(index); });
        for (work_list current; !deferred_.nodes.empty();) {
            std::swap(current, deferred_);
            deferred_.clear();
            std::size_t offset = 0;
            for (const std::uint32_t node : current.nodes) {
                const std::size_t count = store_.nodes[node].count;
                const auto indices = std::span(current.indices).subspan(offset, count);
                subset_boxes.resize(count);
                subset_nodes.resize(count);
                for (std::size_t index = 0; index < count; ++index) {
                    subset_boxes[index] = boxes[indices[index]];
                    if (const std::size_t later = offset + index + 32; later < current.indices.size()) {
                        hwy::Prefetch(&boxes[current.indices[later]]);
                        hwy::Prefetch(&box_nodes[current.indices[later]]);
                    }
                }
                run_pass(node, subset_boxes, subset_nodes, [indices](std::size_t index) { return indices[index]; });
                for (std::size_t index = 0; index < count; ++index) box_nodes[indices[index]] = subset_nodes[index];
                offset += count;
            }
        }
        return box_nodes;
    }

private:
    static constexpr unsigned max_levels = 9;
    /// Marks an entry of `pyramid_` as an index into `cursors_`.
    static constexpr std::uint32_t deferred_flag = 1U << 31U;

    /// The nodes that need a further pass, and the input indices of their boxes, grouped by node.
    struct work_list {
        std::vector<std::uint32_t> nodes;
        box_vector<std::uint32_t> indices;

        void clear() {
            nodes.clear();
            indices.clear();
        }
    };

    /// Sets `nodes[i]` to the node of `boxes[i]`, or defers that box with the input index `get_index(i)`.
    template <class GetIndex>
    void run_pass(std::uint32_t root, std::span<const box<T>> boxes, std::span<std::uint32_t> nodes,
                  const GetIndex& get_index) {
        count_boxes(store_.nodes[root], boxes, nodes);
        cursors_.clear();
        deferred_end_ = static_cast<std::uint32_t>(deferred_.indices.size());
        build_nodes(root, 0, 0, 0);
        deferred_.indices.resize(deferred_end_);
        for (std::uint32_t& node : nodes) node = pyramid_[node];
        if (cursors_.empty()) return;
        // The deferred boxes are listed first, because a branch on the flag would be mispredicted.
        std::array<std::uint32_t, 512> selected;
        for (std::size_t begin = 0; begin < boxes.size(); begin += selected.size()) {
            std::size_t count = 0;
            for (auto index = begin, end = std::min(begin + selected.size(), boxes.size()); index < end; ++index) {
                selected[count] = static_cast<std::uint32_t>(index);
                count += nodes[index] / deferred_flag;
            }
            for (const std::uint32_t index : std::span(selected).first(count))
                deferred_.indices[cursors_[nodes[index] - deferred_flag]++] = get_index(index);
        }
    }

    /// The last level comes first, so that its cells have the indices that the kernel returns.
    [[nodiscard]] std::uint32_t get_cell(unsigned level, std::uint32_t column, std::uint32_t row) const {
        return level_offsets_[level] + (row << level) + column;
    }

    /// Writes each box's cell to `cells`, and fills `pyramid_` with the number of boxes in each cell's subtree.
    void count_boxes(const box_node<T>& root, std::span<const box<T>> boxes, std::span<std::uint32_t> cells) {
        // A cell of the last level has about a quarter of `capacity` boxes or fewer, if they are spread evenly.
        const std::size_t leaf_count = boxes.size() / std::max(options_.capacity, 8U);
        levels_ = std::min({static_cast<unsigned>(std::bit_width(leaf_count) + 1) / 2 + 1, max_levels,
                            options_.max_depth - root.depth});
        std::uint32_t cell_count = 0;
        for (unsigned level = levels_ + 1; level-- > 0; cell_count += 1U << 2 * level)
            level_offsets_[level] = cell_count;
        pyramid_.assign(cell_count, 0);
        half_sides_[0] = root.half_side;
        for (unsigned level = 0; level < levels_; ++level) half_sides_[level + 1] = half_sides_[level] / 2;
        compute_splits(x_splits_, 1, 0, root.split.x, root.cell.x0, root.cell.x1);
        compute_splits(y_splits_, 1, 0, root.split.y, root.cell.y0, root.cell.y1);

        box_build_kernels<T>::get_best_table().locate_boxes(boxes, make_grid(root), cells.data());
        for (std::size_t index = 0; index < boxes.size(); ++index) {
            if (cells[index] == null_index) cells[index] = locate_exactly(to_center_extent(boxes[index]));
            ++pyramid_[cells[index]];
        }
        for (unsigned level = levels_; level-- > 0;) {
            for (std::uint32_t row = 0; row < 1U << level; ++row) {
                std::uint32_t* const parents = &pyramid_[get_cell(level, 0, row)];
                const std::uint32_t *top = &pyramid_[get_cell(level + 1, 0, 2 * row)], *bottom = top + (2U << level);
                for (std::size_t column = 0; column < 1U << level; ++column)
                    parents[column] +=
                        top[2 * column] + top[2 * column + 1] + bottom[2 * column] + bottom[2 * column + 1];
            }
        }
    }

    [[nodiscard]] descendant_grid<T> make_grid(const box_node<T>& root) const {
        const T scale = T{0.5} / half_sides_[levels_];
        // Each level rounds a split once, and may be clamped to a cell edge that the root's ancestors rounded.
        const T magnitude = std::max(std::abs(root.split.x), std::abs(root.split.y)) + 2 * root.half_side;
        const T error = magnitude * std::numeric_limits<T>::epsilon() * static_cast<T>(levels_ + 4) * scale;
        const T clamping = compute_clamping(root) * scale;
        const bool is_usable = std::isnormal(scale) && std::isnormal(half_sides_[levels_]) && error + clamping < T{0.5};
        return {root.split, is_usable ? scale : 1, is_usable ? error + clamping : 1, half_sides_[levels_], levels_};
    }

    /// Returns how far the root's cell falls short of the square around its split point.
    static T compute_clamping(const box_node<T>& root) {
        const auto& [x, y] = root.split;
        const T distance = std::min({x - root.cell.x0, root.cell.x1 - x, y - root.cell.y0, root.cell.y1 - y});
        return std::max(root.half_side - distance, T{0});
    }

    /// Fills `splits` as a binary heap with the split coordinates of one axis, for the subtree at `heap_index`.
    void compute_splits(std::span<T> splits, std::size_t heap_index, unsigned level, T split, T low, T high) const {
        splits[heap_index] = split;
        if (level + 1 >= levels_) return;
        const T offset = half_sides_[level + 1];
        compute_splits(splits, 2 * heap_index, level + 1, compute_child_split(split, -offset, low, split), low, split);
        compute_splits(splits, 2 * heap_index + 1, level + 1, compute_child_split(split, offset, split, high), split,
                       high);
    }

    [[nodiscard]] std::uint32_t locate_exactly(const center_extent<T>& extent) const {
        std::uint32_t column = 1, row = 1;
        unsigned level = 0;
        for (; level < levels_ && extent.half_extent <= half_sides_[level + 1]; ++level) {
            column = 2 * column + (extent.center.x >= x_splits_[column] ? 1 : 0);
            row = 2 * row + (extent.center.y >= y_splits_[row] ? 1 : 0);
        }
        return get_cell(level, column - (1U << level), row - (1U << level));
    }

    /// Builds the subtree of node `index`, and replaces the counts in `pyramid_` by the nodes of those cells' boxes.
    void build_nodes(std::uint32_t index, unsigned level, std::uint32_t column, std::uint32_t row) {
        std::uint32_t& entry = pyramid_[get_cell(level, column, row)];
        std::uint32_t own_count = store_.nodes[index].count = std::exchange(entry, index);
        if (!should_split(store_.nodes[index], options_)) {
            for (unsigned depth = 1; own_count > 0 && level + depth <= levels_; ++depth) {
                for (std::uint32_t offset = 0; offset < 1U << depth; ++offset)
                    std::fill_n(&pyramid_[get_cell(level + depth, column << depth, (row << depth) + offset)],
                                1U << depth, index);
            }
        } else if (level == levels_) {
            entry = deferred_flag + static_cast<std::uint32_t>(cursors_.size());
            cursors_.push_back(std::exchange(deferred_end_, deferred_end_ + own_count));
            deferred_.nodes.push_back(index);
        } else {
            const std::uint32_t first = append_node_group(store_);
            attach_children(store_, index, first);
            for (std::uint32_t child = 0; child < 4; ++child) {
                build_nodes(first + child, level + 1, 2 * column + child % 2, 2 * row + child / 2);
                own_count -= store_.nodes[first + child].count;
            }
        }
        store_.get_own_boxes(index).size = own_count;
    }

    box_store<T>& store_;
    const box_options<T>& options_;
    work_list deferred_;

    // The state of one pass.
    unsigned levels_ = 0;
    std::array<std::uint32_t, max_levels + 1> level_offsets_;
    std::array<T, max_levels + 1> half_sides_;
    std::array<T, 1U << max_levels> x_splits_, y_splits_;
    std::vector<std::uint32_t> pyramid_;
    std::vector<std::uint32_t> cursors_;  ///< For each node that this pass defers, its write offset in `deferred_`.
    std::uint32_t deferred_end_ = 0;
};

}  // namespace

template <class T>
box_vector<std::uint32_t> build_box_layout(box_store<T>& store, const box_options<T>& options,
                                           std::span<const box<T>> boxes) {
    reserve_node_groups(store, std::min<std::size_t>(boxes.size() / options.capacity, boxes.size() / 4));
    return layout_builder<T>(store, options).build(boxes);
}

template box_vector<std::uint32_t> build_box_layout(box_store<float>&, const box_options<float>&,
                                                    std::span<const box<float>>);
template box_vector<std::uint32_t> build_box_layout(box_store<double>&, const box_options<double>&,
                                                    std::span<const box<double>>);

}  // namespace quadscope::detail
