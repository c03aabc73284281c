#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <span>

#include <quadscope/detail/tree_layout.hpp>

#include "common/parallel_executor.hpp"
#include "point/build_passes.hpp"

// The build reorders an overfull cell's points from one buffer into another, and recurses. If the cell has a lattice
// and many points, a counting sort by Morton key handles several levels at once; otherwise a partition by the split
// lines handles one. The order is depth first, so a subtree's points stay in the cache until it is finished.
namespace quadscope::detail {

/// The buffer that currently holds a cell's points. They have the same slots in all three.
enum class point_buffer : std::uint8_t { input, sorted, scratch };

/// A cell that has to be split.
template <class T>
struct overfull_cell {
    box<T> bounds;
    slot_range slots;
    std::uint32_t node;  ///< The internal node to fill.
    unsigned depth;
    point_buffer location;
};

/// The state that the threads of one build share.
template <class T>
struct build_context {
    std::array<point_view<T>, 3> points;  ///< Indexed by point_buffer.
    point_columns<T> sorted, scratch;
    std::uint32_t capacity;
    unsigned max_depth;
    std::span<internal_node<T>> internal_nodes;
    /// Exceeds internal_nodes.size() once `internal_nodes` is exhausted. It has its own cache line, since the other
    /// members are read-only.
    alignas(64) std::atomic<std::size_t> allocated_node_count{1};
};

/// Subtrees that are deferred until the top of the tree is finished. Each is then built by one thread.
template <class T>
struct deferred_subtrees {
    std::uint32_t max_point_count;  ///< A cell with more points than this is split by all threads together.
    std::array<overfull_cell<T>, 1024> cells;
    unsigned count = 0;
};

inline constexpr std::uint32_t nodes_per_block = 32;
inline constexpr std::size_t max_node_count =
    (std::size_t{1} << 28U) / 3 - 1;  // So that internal_node::leaves can't overflow.

template <class T>
class subtree_builder {
public:
    subtree_builder(build_context<T>& context, const parallel_executor& executor,
                    deferred_subtrees<T>* deferred = nullptr)
        : context_(context), passes_(executor), deferred_(deferred) {}

    [[nodiscard]] unsigned get_tree_depth() const { return tree_depth_; }

    /// Builds a subtree. Returns its leaf count, in which a deferred cell counts as 0. `tight_bounds` is null, or the
    /// bounding box of the cell's points.
    std::uint32_t split(const overfull_cell<T>& parent, const box<T>* tight_bounds) {
        if (tight_bounds != nullptr) {
            const point<T> middle = center_of(parent.bounds);
            const unsigned first = quadrant_of({tight_bounds->x0, tight_bounds->y0}, middle);
            if (first == quadrant_of({tight_bounds->x1, tight_bounds->y1}, middle)) {
                quadrant_counts counts{};
                counts[first] = parent.slots.size();
                return record_partition(parent, counts, parent.location, tight_bounds);
            }
        }
        const unsigned levels = choose_sort_levels(parent);
        if (levels >= min_sorted_levels) {
            if (const auto cells = lattice<T>::try_create(parent.bounds, levels)) {
                return levels > 5 ? split_by_sorting<7>(parent, *cells) : split_by_sorting<5>(parent, *cells);
            }
        }
        const point_buffer target =
            parent.location == point_buffer::sorted ? point_buffer::scratch : point_buffer::sorted;
        const quadrant_counts counts =
            passes_.partition(get_view(parent.location), parent.slots, center_of(parent.bounds), get_columns(target));
        if (!build_passes<T>::is_single_quadrant(counts, parent.slots))
            return record_partition(parent, counts, target, nullptr);
        box<T> measured_bounds;
        return record_partition(parent, counts, parent.location, compute_tight_bounds(parent, measured_bounds));
    }

    /// Returns the index of a new internal node, or 0 if `internal_nodes` is exhausted.
    std::uint32_t allocate_node() { return reserve_node() ? next_node_++ : 0; }

private:
    /// One counting sort costs as much as about this many partitions.
    static constexpr unsigned min_sorted_levels = 3;

    [[nodiscard]] const point_view<T>& get_view(point_buffer location) const {
        return context_.points[static_cast<std::size_t>(location)];
    }
    [[nodiscard]] const point_columns<T>& get_columns(point_buffer location) const {
        return location == point_buffer::sorted ? context_.sorted : context_.scratch;
    }

    /// Returns one more level than uniform points would need, limited to about two cells for each point.
    [[nodiscard]] unsigned choose_sort_levels(const overfull_cell<T>& overfull) const {
        const auto log4 = [](std::uint32_t v) { return static_cast<unsigned>(std::bit_width(v) + 1) / 2; };
        const std::uint32_t size = overfull.slots.size();
        if (size / 8 <= context_.capacity) return 1;
        const unsigned remaining_levels = context_.max_depth - overfull.depth;
        // If the points exceed the cache, the cell count is limited so that all cache lines being written stay cached.
        if (!fits_cache(overfull.slots)) return std::min(remaining_levels, size < 8'000'000 ? 4U : 5U);
        return std::min({remaining_levels, log4((size - 1) / context_.capacity) + 1, log4(size / 2), 7U});
    }

    /// Points that share one quadrant often do so for many levels, which their bounds then show without another pass.
    const box<T>* compute_tight_bounds(const overfull_cell<T>& overfull, box<T>& bounds) const {
        if (overfull.slots.size() < 256 && overfull.depth < 16) return nullptr;
        bounds = passes_.bounds(get_view(overfull.location), overfull.slots);
        return &bounds;
    }

    /// Not inlined, so that only these calls have the table on their stack.
    template <unsigned MaxLevels>
    [[gnu::noinline]] std::uint32_t split_by_sorting(overfull_cell<T> parent, const lattice<T>& cells) {
        std::array<std::uint32_t, (1U << 2 * MaxLevels) + 1> starts;
        // A large cell's children are sorted again, and that second sort should write to `sorted`.
        const bool is_last_sort = fits_cache(parent.slots) || parent.depth + cells.levels == context_.max_depth;
        const point_buffer target =
            parent.location == point_buffer::sorted || (parent.location == point_buffer::input && !is_last_sort)
                ? point_buffer::scratch
                : point_buffer::sorted;
        box<T> measured_bounds;
        const box<T>* tight_bounds = nullptr;
        if (!passes_.sort(get_view(parent.location), parent.slots, cells, get_columns(target), starts.data())) {
            tight_bounds = compute_tight_bounds(parent, measured_bounds);
        } else if (is_last_sort && target == point_buffer::scratch) {
            passes_.copy(get_view(target), parent.slots, context_.sorted);
        } else {
            parent.location = target;
        }
        return fill_nodes(parent, starts.data(), cells.cell_count() / 4, tight_bounds);
    }

    std::uint32_t record_partition(overfull_cell<T> parent, const quadrant_counts& counts, point_buffer location,
                                   const box<T>* tight_bounds) {
        const quadrant_counts first = build_passes<T>::compute_starts(counts, parent.slots);
        const std::array starts{first[0], first[1], first[2], first[3], parent.slots.end};
        parent.location = location;
        return fill_nodes(parent, starts.data(), 1, tight_bounds);
    }

    /// Fills the internal nodes of a cell whose points are sorted to the depth of `starts`, which has `stride` entries
    /// for each child. Splits the cells that are still overfull at that depth. Returns the leaf count, as `split` does.
    std::uint32_t fill_nodes(const overfull_cell<T>& parent, const std::uint32_t* starts, std::size_t stride,
                             const box<T>* tight_bounds) {
        const point<T> middle = center_of(parent.bounds);
        const unsigned depth = parent.depth + 1;
        tree_depth_ = std::max(tree_depth_, depth);
        const std::array slots{starts[0], starts[stride], starts[2 * stride], starts[3 * stride], starts[4 * stride]};
        internal_node<T>& result = context_.internal_nodes[parent.node];
        result.split = middle;
        result.child = {};
        result.slots = slots;

        unsigned overfull_mask = 0;  // One bit for each child.
        const std::uint32_t capacity = depth == context_.max_depth ? ~0U : context_.capacity;
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; ++i)
            overfull_mask |= static_cast<unsigned>(slots[i + 1] - slots[i] > capacity) << i;
        unsigned large_mask = 0;
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; ++i)
            large_mask |= static_cast<unsigned>(slots[i + 1] - slots[i] >= min_points_to_descend) << i;
        const unsigned descend_mask = overfull_mask & large_mask;
        const point_buffer location = parent.location == point_buffer::sorted
                                          ? point_buffer::sorted
                                          : copy_leaves_to_output(result, overfull_mask, parent.location);

        std::uint32_t leaves = 4;
        for (; overfull_mask != 0 && reserve_node(); overfull_mask &= overfull_mask - 1) {
            const auto i = static_cast<unsigned>(std::countr_zero(overfull_mask));
            result.child[i] = next_node_++;
            const overfull_cell<T> child{
                quadrant(parent.bounds, middle, i), {slots[i], slots[i + 1]}, result.child[i], depth, location};
            if (stride > 1) {
                leaves += fill_nodes(child, starts + i * stride, stride / 4, tight_bounds) - 1;
            } else {
                leaves += (try_defer(child) ? 0 : split(child, tight_bounds)) - 1;
            }
        }
        result.leaves = leaves;
        result.descend_mask = descend_mask;
        return leaves;
    }

    /// Copies the points of the leaf children to `sorted`. Returns the buffer that holds the other children's points.
    point_buffer copy_leaves_to_output(const internal_node<T>& parent, unsigned overfull_mask,
                                       point_buffer location) const {
        constexpr std::uint32_t max_single_copy_size = 128;
        const slot_range all_slots{parent.slots[0], parent.slots[4]};
        if (overfull_mask == 0 || all_slots.size() <= max_single_copy_size) {
            passes_.copy(get_view(location), all_slots, context_.sorted);
            return point_buffer::sorted;
        }
        for (unsigned leaves = ~overfull_mask & 15U; leaves != 0; leaves &= leaves - 1) {
            const auto i = static_cast<unsigned>(std::countr_zero(leaves));
            passes_.copy(get_view(location), {parent.slots[i], parent.slots[i + 1]}, context_.sorted);
        }
        return location;
    }

    bool reserve_node() {
        if (next_node_ != block_end_) return true;
        const std::size_t first = context_.allocated_node_count.fetch_add(nodes_per_block, std::memory_order_relaxed);
        if (first + nodes_per_block > context_.internal_nodes.size()) return false;
        next_node_ = static_cast<std::uint32_t>(first);
        block_end_ = next_node_ + nodes_per_block;
        return true;
    }

    bool try_defer(const overfull_cell<T>& child) {
        if (deferred_ == nullptr || child.slots.size() > deferred_->max_point_count ||
            deferred_->count == deferred_->cells.size()) {
            return false;
        }
        context_.internal_nodes[child.node].leaves = 0;
        deferred_->cells[deferred_->count++] = child;
        return true;
    }

    build_context<T>& context_;
    build_passes<T> passes_;
    deferred_subtrees<T>* deferred_;
    std::uint32_t next_node_ = 0, block_end_ = 0;
    unsigned tree_depth_ = 0;
};

}  // namespace quadscope::detail
