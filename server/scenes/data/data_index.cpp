#include "scenes/data/data_index.hpp"

#include <algorithm>

#include "common/parallel.hpp"

namespace quadscope::scenes::data {
namespace {

queries::tree_traits make_tree_traits(const datasets::dataset& items, const tree_settings& settings) {
    return {.world = settings.world,
            .metric = items.is_geographic() ? queries::metric_type::haversine : queries::metric_type::euclidean,
            .has_crossing_items =
                items.is_geographic() && std::ranges::any_of(items.get_geometry().boxes, globe::crosses_antimeridian),
            .items = items};
}

}  // namespace

std::size_t data_index::get_memory_bytes() const {
    return items.get_geometry().get_memory_bytes() +
           (points ? points->index.memory_bytes() : boxes->index.memory_bytes() + boxes->pairs.get_memory_bytes());
}

std::size_t index_builder::get_box_tree_bytes() const {
    return incremental_ ? incremental_->tree.memory_bytes() + incremental_->handles.capacity() * sizeof(box_handle) : 0;
}

data_index index_builder::build(const datasets::dataset& items, const tree_settings& settings) {
    const bool holds_boxes = items.get_geometry().holds_boxes;
    // The pool of the other index type would otherwise retain its last object indefinitely.
    if (last_.points && holds_boxes) point_index_pool_ = {};
    if (last_.boxes && !holds_boxes) box_index_pool_ = {};
    data_index result{items, settings};
    if (holds_boxes) {
        result.boxes = index_boxes(items, settings);
    } else {
        incremental_.reset();
        result.points = index_points(items, settings);
    }
    std::shift_right(recent_index_bytes_.begin(), recent_index_bytes_.end(), 1);
    recent_index_bytes_.front() = result.get_memory_bytes();
    return last_ = result;
}

std::shared_ptr<const indexed_points> index_builder::index_points(const datasets::dataset& items,
                                                                  const tree_settings& settings) {
    const auto& geometry = items.get_geometry();
    auto points = point_index_pool_.acquire();
    common::stopwatch watch;
    points->index.configure({settings.world, settings.capacity, settings.max_depth, threads_});
    if (const auto moved =
            last_.points ? find_moved_items(geometry, last_.items.get_geometry(), items.size() / 64) : std::nullopt) {
        points->index.build(geometry.xs, geometry.ys, last_.points->index, *moved);
    } else {
        points->index.build(geometry.xs, geometry.ys);
    }
    points->statistics = {.count = items.size(), .shape = points->index.shape(), .build_ns = watch.take_elapsed_ns()};
    points->tree = std::make_unique<queries::point_index_adapter<point_tree<double>>>(
        points->index, make_tree_traits(items, settings));
    return points;
}

std::shared_ptr<const boxes::indexed_boxes<double>> index_builder::index_boxes(const datasets::dataset& items,
                                                                               const tree_settings& settings) {
    common::stopwatch watch;
    // Moved to a local variable, so that the tree is discarded if an allocation fails during the update.
    auto incremental = std::move(incremental_);
    if (!incremental || incremental->settings != settings) {
        incremental = std::make_unique<incremental_tree>(
            incremental_tree{box_tree<double>({settings.world, settings.capacity, settings.max_depth}), settings});
    }
    auto& tree = incremental->tree;
    auto& handles = incremental->handles;
    const auto& item_bounds = items.get_geometry().boxes;
    const auto previous_counters = tree.counters();
    for (; handles.size() > item_bounds.size(); handles.pop_back()) tree.remove(handles.back());
    if (!handles.empty()) {
        const auto moved = find_moved_items(items.get_geometry(), last_.items.get_geometry(), handles.size());
        for (const auto item : moved.value())
            tree.update(handles[item], globe::get_unwrapped_bounds(item_bounds[item]));
    }
    for (auto item = static_cast<std::uint32_t>(handles.size()); item < item_bounds.size(); ++item) {
        handles.push_back(tree.insert(globe::get_unwrapped_bounds(item_bounds[item]), item));
    }

    auto result = box_index_pool_.acquire();
    result->statistics.build_ns = watch.take_elapsed_ns();
    const auto traits = make_tree_traits(items, settings);
    const auto exact_boxes = traits.has_crossing_items ? std::span(item_bounds) : std::span<const box<double>>();
    common::invoke_in_parallel(
        item_bounds.size(), threads_, [&] { result->pairs.search_tree(tree, exact_boxes); },
        [&] { result->copy_from(tree, item_bounds, traits); });
    result->set_counter_deltas(previous_counters, tree.counters());
    incremental_ = std::move(incremental);
    return result;
}

}  // namespace quadscope::scenes::data
