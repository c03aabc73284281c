// Searches that test one box at a time: for query statistics, and for the metrics that have no SIMD kernel.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <quadscope/cell.hpp>
#include <quadscope/detail/box_filter.hpp>
#include <quadscope/detail/box_store.hpp>
#include <quadscope/point_options.hpp>

namespace quadscope::detail {

/// Calls `on_hit(id)` for the accepted boxes that pass `is_hit(item)`, in the root and in the subtrees whose loose
/// bounds pass `may_contain_hit(bounds)`. Returns the cost of that traversal.
template <class T, class TestBounds, class TestItem, class OnHit>
query_stats traverse_loose_bounds(const box_store<T>& store, const box_filter& filter,
                                  const TestBounds& may_contain_hit, const TestItem& is_hit, const OnHit& on_hit) {
    query_stats statistics;
    std::array<std::uint32_t, 3 * max_depth_limit + 4> pending;
    pending[0] = 0;
    for (std::size_t size = 1; size > 0;) {
        const std::uint32_t index = pending[--size];
        const box_node<T>& node = store.nodes[index];
        const box_list& own_boxes = store.get_own_boxes(index);
        statistics.opened += node.is_leaf() || own_boxes.size > 0 ? 1 : 0;
        statistics.checked += own_boxes.size;
        store.chunks.for_each(own_boxes, [&](const stored_box<T>& item) {
            const bool is_found =
                filter.accepts_category(item.filter.category) && is_hit(item) && filter.accepts_id(item.id);
            statistics.found += is_found ? 1 : 0;
            if (is_found) on_hit(item.id);
        });
        for (std::uint32_t child = node.first_child; !node.is_leaf() && child < node.first_child + 4; ++child) {
            pending[size] = child;
            size += filter.accepts_category(store.get_categories(child)) && may_contain_hit(store.nodes[child].bounds())
                        ? 1
                        : 0;
        }
    }
    return statistics;
}

/// A depth-first search for the `k` >= 1 accepted boxes with the least `metric.compute_distance(item)` up to `limit`,
/// and then the least ids. `metric.compute_lower_bound(bounds)` must not exceed the distance of a box within `bounds`.
template <class T, class Metric>
class scalar_nearest_search {
public:
    using distance_type = typename Metric::distance_type;
    using candidate = std::pair<distance_type, std::uint32_t>;

    scalar_nearest_search(const box_store<T>& store, const Metric& metric, std::size_t k, distance_type limit,
                          const box_filter& filter)
        : store_(store), metric_(metric), filter_(filter), k_(k), limit_(limit) {}

    /// Returns the distances and ids in ascending order.
    std::vector<candidate> find_neighbors() && {
        visit_node(0);
        std::ranges::sort_heap(heap_);
        return std::move(heap_);
    }

private:
    void visit_node(std::uint32_t index) {
        store_.chunks.for_each(store_.get_own_boxes(index), [&](const stored_box<T>& item) {
            if (filter_.accepts_category(item.filter.category))
                add_candidate({metric_.compute_distance(item), item.id});
        });
        const box_node<T>& node = store_.nodes[index];
        if (node.is_leaf()) return;
        std::array<candidate, 4> children;
        for (std::uint32_t child = node.first_child; child < node.first_child + 4; ++child) {
            const bool is_skipped =
                store_.nodes[child].count == 0 || !filter_.accepts_category(store_.get_categories(child));
            children[child - node.first_child] =
                is_skipped ? candidate{0, null_index}
                           : candidate{metric_.compute_lower_bound(to_double(store_.get_search_bounds(child))), child};
        }
        std::ranges::sort(children);
        for (const auto& [lower_bound, child] : children) {
            if (child != null_index && lower_bound <= limit_) visit_node(child);
        }
    }

    void add_candidate(const candidate& entry) {
        const bool is_full = heap_.size() == k_;
        if (entry.first > limit_ || (is_full && entry >= heap_.front()) || !filter_.accepts_id(entry.second)) return;
        if (is_full) {
            std::ranges::pop_heap(heap_);
            heap_.pop_back();
        }
        heap_.push_back(entry);
        std::ranges::push_heap(heap_);
        if (heap_.size() == k_) limit_ = heap_.front().first;
    }

    const box_store<T>& store_;
    const Metric& metric_;
    const box_filter& filter_;
    std::size_t k_;
    distance_type limit_;
    std::vector<candidate> heap_;
};

}  // namespace quadscope::detail
