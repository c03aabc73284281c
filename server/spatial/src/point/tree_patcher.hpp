#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "point/subtree_builder.hpp"

namespace quadscope::detail {

/// Copies a tree with a few points removed and inserted. Only edited leaves and cells that split or merge are rebuilt.
template <class T>
class tree_patcher {
public:
    using edits = std::span<point_edit<T>>;

    tree_patcher(build_context<T>& context, const internal_node<T>* previous, point_view<T> previous_points)
        : context_(context),
          previous_(previous),
          previous_points_(previous_points),
          builder_(context, parallel_executor::make_serial()) {}

    /// Returns the tree's depth, or nullopt if `context_.internal_nodes` is exhausted. The root must be split in both
    /// trees.
    std::optional<unsigned> run(const box<T>& world, edits all_edits) {
        patch(previous_[0], {world, {}, 0, 0, point_buffer::sorted}, all_edits);
        if (context_.allocated_node_count > context_.internal_nodes.size()) return std::nullopt;
        return std::max(tree_depth_, builder_.get_tree_depth());
    }

private:
    /// patch, patch_child and copy_nodes return the subtree's leaf count.
    std::uint32_t patch(const internal_node<T>& old_parent, const overfull_cell<T>& current, edits remaining_edits) {
        tree_depth_ = std::max(tree_depth_, current.depth + 1);
        internal_node<T> result{old_parent.split, {}, {current.slots.begin}, 0, 0};
        std::uint32_t leaves = 0;
        unsigned descend_mask = 0;
        for (unsigned i = 0; i < 4; ++i) {
            const auto later_edits = std::ranges::partition(remaining_edits, [&](const point_edit<T>& edit) {
                return quadrant_of(edit.position, old_parent.split) == i;
            });
            const edits child_edits = remaining_edits.first(remaining_edits.size() - later_edits.size());
            remaining_edits = remaining_edits.last(later_edits.size());
            const slot_range old_slots{old_parent.slots[i], old_parent.slots[i + 1]};
            std::uint32_t size = old_slots.size();
            for (const auto& edit : child_edits) size = edit.is_added ? size + 1 : size - 1;
            result.slots[i + 1] = result.slots[i] + size;
            if (size > context_.capacity && current.depth + 1 < context_.max_depth)
                result.child[i] = builder_.allocate_node();
            if (result.child[i] != 0 && size >= min_points_to_descend) descend_mask |= 1U << i;
            const overfull_cell<T> child{quadrant(current.bounds, old_parent.split, i),
                                         {result.slots[i], result.slots[i + 1]},
                                         result.child[i],
                                         current.depth + 1,
                                         point_buffer::sorted};
            leaves += patch_child(old_parent.child[i], old_slots, child, child_edits);
        }
        result.leaves = leaves;
        result.descend_mask = descend_mask;
        context_.internal_nodes[current.node] = result;
        return leaves;
    }

    /// A node of 0 is a leaf.
    std::uint32_t patch_child(std::uint32_t old_node, slot_range old_slots, const overfull_cell<T>& child,
                              edits child_edits) {
        if (child_edits.empty()) {
            std::copy_n(previous_points_.xs + old_slots.begin, old_slots.size(),
                        context_.sorted.xs + child.slots.begin);
            std::copy_n(previous_points_.ys + old_slots.begin, old_slots.size(),
                        context_.sorted.ys + child.slots.begin);
            std::copy_n(previous_points_.ids + old_slots.begin, old_slots.size(),
                        context_.sorted.ids + child.slots.begin);
            if (child.node == 0) return 1;
            return copy_nodes(previous_[old_node], child.node, child.depth, child.slots.begin - old_slots.begin);
        }
        if (old_node != 0 && child.node != 0) return patch(previous_[old_node], child, child_edits);
        merge_points(old_slots, child_edits, child.slots.begin);
        return child.node == 0 ? 1 : builder_.split(child, nullptr);
    }

    /// `shift` is added to each slot modulo 2^32, so it can represent a negative offset.
    std::uint32_t copy_nodes(const internal_node<T>& old_parent, std::uint32_t node, unsigned depth,
                             std::uint32_t shift) {
        tree_depth_ = std::max(tree_depth_, depth + 1);
        internal_node<T>& copy = context_.internal_nodes[node] = old_parent;
        for (std::uint32_t& slot : copy.slots) slot += shift;
        for (unsigned i = 0; i < 4; ++i) {
            if (old_parent.child[i] == 0) continue;
            copy.child[i] = builder_.allocate_node();
            if (copy.child[i] != 0) copy_nodes(previous_[old_parent.child[i]], copy.child[i], depth + 1, shift);
        }
        return old_parent.leaves;
    }

    /// Writes a cell's points with `child_edits` applied, sorted by id. nearest_search requires that order for
    /// coincident points.
    void merge_points(slot_range old_slots, edits child_edits, std::uint32_t target_slot) {
        points_.clear();
        for (std::uint32_t slot = old_slots.begin; slot < old_slots.end; ++slot) {
            points_.push_back({previous_points_.at(slot), previous_points_.ids[slot], true});
        }
        const auto get_id = &point_edit<T>::id;
        if (!std::ranges::is_sorted(points_, {}, get_id)) std::ranges::sort(points_, {}, get_id);
        for (const auto& edit : child_edits) {
            if (!edit.is_added) std::ranges::lower_bound(points_, edit.id, {}, get_id)->is_added = false;
        }
        std::ranges::sort(child_edits, {}, get_id);
        const auto added = points_.insert(points_.end(), child_edits.begin(), child_edits.end());
        std::ranges::inplace_merge(points_, added, {}, get_id);
        for (const auto& [position, id, is_added] : points_) {
            if (!is_added) continue;
            context_.sorted.xs[target_slot] = position.x;
            context_.sorted.ys[target_slot] = position.y;
            context_.sorted.ids[target_slot++] = id;
        }
    }

    build_context<T>& context_;
    const internal_node<T>* previous_;
    point_view<T> previous_points_;
    subtree_builder<T> builder_;
    std::vector<point_edit<T>> points_;
    unsigned tree_depth_ = 0;
};

}  // namespace quadscope::detail
