#include <quadscope/detail/tree_layout.hpp>

#include <functional>
#include <optional>
#include <stdexcept>

#include "point/subtree_builder.hpp"
#include "point/tree_patcher.hpp"

namespace quadscope::detail {
namespace {

/// Adds the leaf count of a deferred subtree to its ancestors.
template <class T>
void add_leaves_to_ancestors(std::span<internal_node<T>> internal_nodes, const overfull_cell<T>& subtree) {
    for (std::uint32_t node = 0; node != subtree.node;) {
        internal_node<T>& ancestor = internal_nodes[node];
        ancestor.leaves += internal_nodes[subtree.node].leaves;
        const auto next_start = std::upper_bound(ancestor.slots.begin(), ancestor.slots.end(), subtree.slots.begin);
        node = ancestor.child[next_start - ancestor.slots.begin() - 1];
    }
}

/// Returns the tree's depth, or nullopt if `context.internal_nodes` is exhausted.
template <class T>
std::optional<unsigned> build_nodes(build_context<T>& context, const parallel_executor& executor,
                                    const overfull_cell<T>& root, const box<T>& bounds) {
    deferred_subtrees<T> deferred;
    deferred.max_point_count = root.slots.size() / (3 * executor.thread_count());
    subtree_builder<T> top_builder(context, executor, executor.thread_count() > 1 ? &deferred : nullptr);
    top_builder.split(root, &bounds);

    const std::span subtrees(deferred.cells.data(), deferred.count);
    std::ranges::sort(subtrees, std::greater(), [](const overfull_cell<T>& c) { return c.slots.size(); });
    std::array<unsigned, parallel_executor::max_chunks> depths{};
    std::atomic<std::size_t> next{0};
    executor.run(executor.thread_count(), [&](unsigned thread) {
        subtree_builder<T> builder(
            context, parallel_executor::make_serial());  // Reused, so that it fills its blocks of internal nodes.
        for (std::size_t i = next++; i < subtrees.size(); i = next++) builder.split(subtrees[i], nullptr);
        depths[thread] = builder.get_tree_depth();
    });
    if (context.allocated_node_count > context.internal_nodes.size()) return std::nullopt;

    for (const overfull_cell<T>& subtree : subtrees) add_leaves_to_ancestors(context.internal_nodes, subtree);
    return std::max(top_builder.get_tree_depth(), std::ranges::max(depths));
}

/// Enough for most data: a smooth distribution needs about 0.7 internal nodes for each `capacity` points.
template <class T>
std::size_t estimate_node_count(std::uint32_t point_count, const point_options<T>& options) {
    const std::size_t complete_tree_count = (std::size_t{1} << 2 * std::min(options.max_depth, 15U)) / 3;
    return std::min(std::size_t{point_count} / options.capacity * 7 / 8, complete_tree_count) + 4 * nodes_per_block;
}

}  // namespace

template <class T>
void tree_layout<T>::build(point_view<T> input, const box<T>& world, const point_options<T>& options,
                           point_store<T>& sorted) {
    const slot_range all_slots{0, sorted.size()};
    const parallel_executor executor(options.threads, all_slots.size());
    shape_ = {};
    if (all_slots.size() <= options.capacity || options.max_depth == 0) {
        scratch_.reset(0);
        internal_nodes_.resize_discarding(0);
        build_passes<T>(executor).copy(input, all_slots, sorted.columns());
        return;
    }

    build_with_retry(input, world, options, sorted, [&](build_context<T>& context) {
        return build_nodes(context, executor, {world, all_slots, 0, 0, point_buffer::input}, sorted.bounds());
    });
}

template <class T>
bool tree_layout<T>::can_patch(std::uint32_t count, const point_options<T>& options) const {
    return shape_.depth > 0 && count > capacity_ && options.capacity == capacity_ && options.max_depth == max_depth_;
}

template <class T>
void tree_layout<T>::patch(const tree_layout& previous, point_view<T> previous_points, std::span<point_edit<T>> edits,
                           const box<T>& world, const point_options<T>& options, point_store<T>& sorted) {
    build_with_retry({}, world, options, sorted, [&](build_context<T>& context) {
        return tree_patcher<T>(context, previous.internal_nodes(), previous_points).run(world, edits);
    });
}

template <class T>
template <class TryBuild>
void tree_layout<T>::build_with_retry(point_view<T> input, const box<T>& world, const point_options<T>& options,
                                      point_store<T>& sorted, TryBuild try_build) {
    capacity_ = options.capacity;
    max_depth_ = options.max_depth;
    scratch_.reset(sorted.size());
    // `internal_nodes_` cannot be reallocated while threads write to it, so a build that exhausts it restarts with a
    // larger one.
    const std::size_t estimated_node_count = estimate_node_count(sorted.size(), options);
    if (internal_nodes_.size() < estimated_node_count * sizeof(internal_node<T>))
        internal_nodes_.resize_discarding(estimated_node_count * sizeof(internal_node<T>));
    for (;;) {
        const std::size_t node_capacity = internal_nodes_.size() / sizeof(internal_node<T>);
        if (node_capacity > max_node_count)
            throw std::length_error("the tree would exceed 2^28 leaves; raise capacity or lower max_depth");
        build_context<T> context{{input, sorted.view(), scratch_.view()},
                                 sorted.columns(),
                                 scratch_.columns(),
                                 options.capacity,
                                 options.max_depth,
                                 {internal_nodes_.as<internal_node<T>>(), node_capacity}};
        const std::optional<unsigned> depth = try_build(context);
        if (!depth) {
            internal_nodes_.resize_discarding(internal_nodes_.size() + internal_nodes_.size() / 2);
            continue;
        }
        const std::size_t leaves = context.internal_nodes[0].leaves;
        shape_ = {leaves + (leaves - 1) / 3, leaves, *depth};
        root_lattice_ = lattice<T>::try_create(world, std::clamp(*depth, 3U, 20U)).value_or(lattice<T>{});
        internal_nodes_.trim(std::max(estimated_node_count, context.allocated_node_count.load()) *
                             sizeof(internal_node<T>));
        return;
    }
}

template class tree_layout<float>;
template class tree_layout<double>;

}  // namespace quadscope::detail
