#pragma once

#include <memory>
#include <quadscope/box_tree.hpp>

#include "common/stopwatch.hpp"
#include "protocol/rpc/json_rpc.hpp"
#include "queries/index_statistics.hpp"
#include "queries/index_view.hpp"
#include "scenes/boxes/pair_summary.hpp"

namespace quadscope::scenes::boxes {

/// An immutable copy of a box tree, with the result of its pair search.
template <class T>
struct indexed_boxes {
    box_index<T> index;
    std::span<const box<T>> item_boxes;  ///< Indexed by item. The owner of this struct keeps the array alive.
    std::unique_ptr<const queries::index_view> tree;  ///< Of `index`.
    queries::index_statistics statistics;
    pair_summary pairs;
    box_tree_counters counter_deltas;  ///< The increase of the tree's counters during this tick.

    void copy_from(const box_tree<T>& source, std::span<const box<T>> boxes_by_id, const queries::tree_traits& traits) {
        index = source;
        item_boxes = boxes_by_id;
        tree = std::make_unique<queries::box_index_adapter<T>>(index, item_boxes, traits);
        statistics.count = source.size();
        statistics.shape = source.shape();
    }

    void set_counter_deltas(const box_tree_counters& before, const box_tree_counters& after) {
        counter_deltas = {after.relocated - before.relocated, after.splits - before.splits,
                          after.merges - before.merges, after.pair_tests - before.pair_tests};
    }
};

/// Returns the statistics that exist only for boxes.
template <class T>
protocol::json get_pair_statistics(const indexed_boxes<T>& boxes) {
    const auto pair_count = boxes.pairs.get_count();
    return {{"pairs", pair_count ? protocol::json(*pair_count) : protocol::json()},
            {"pair_tests", boxes.counter_deltas.pair_tests},
            {"relocated", boxes.counter_deltas.relocated},
            {"splits", boxes.counter_deltas.splits},
            {"merges", boxes.counter_deltas.merges},
            {"pairs_us", common::to_microseconds(boxes.pairs.get_search_ns())}};
}

}  // namespace quadscope::scenes::boxes
