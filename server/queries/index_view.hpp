// A type-erased view of a scene's index, so that each search and export is implemented once.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <quadscope/box_index.hpp>
#include <span>
#include <tuple>
#include <variant>
#include <vector>

#include "datasets/dataset.hpp"
#include "queries/region.hpp"

namespace quadscope::queries {

struct tree_cell {
    cell node;
    box<double> bounds;
    box<double> item_bounds;  ///< Contains the cell's items. Equals `bounds` for points, and may be larger for boxes.
};

using area_shape = std::variant<box<double>, circle<double>>;

struct nearest_item {
    std::uint32_t item;
    comparable_distance distance;
};

struct tree_traits {
    box<double> world{0, 0, 1, 1};
    metric_type metric = metric_type::euclidean;
    bool has_crossing_items = false;
    std::optional<datasets::dataset> items;  ///< A user's items. Simulated items have their index as their id.
};

class index_view {
public:
    using item_visitor = std::function_ref<void(std::uint32_t item, const box<double>& item_box)>;

    index_view(tree_traits index_traits, bool has_boxes) : traits(std::move(index_traits)), holds_boxes(has_boxes) {}
    virtual ~index_view() = default;

    const tree_traits traits;
    const bool holds_boxes;

    bool is_geographic() const { return traits.metric == metric_type::haversine; }

    virtual tree_cell get_root() const = 0;
    virtual std::array<tree_cell, 4> get_children(const tree_cell& parent) const = 0;
    /// Visits the items stored in the cell itself. An internal cell has items only in a box tree.
    virtual void for_each_cell_item(const tree_cell& parent, item_visitor visitor) const = 0;

    // The library's searches, in the plane or on the globe.
    virtual query_stats measure_query(const area_shape& area) const = 0;
    /// Lists the first `limit` of the `found` hits, or more.
    virtual void list_items(const area_shape& area, std::size_t found, std::size_t limit,
                            std::vector<std::uint32_t>& items) const = 0;
    /// Nearest first, and the lower item index first at equal distance.
    virtual std::vector<nearest_item> find_neighbors(const point<double>& target, std::size_t k) const = 0;
};

/// Base of the point and box adapters. `index` must outlive it. `GlobeFilters` are passed to its queries on the globe.
template <class Index, class... GlobeFilters>
class index_adapter : public index_view {
public:
    index_adapter(const Index& index, tree_traits index_traits, bool has_boxes, GlobeFilters... filters)
        : index_view(std::move(index_traits), has_boxes), index_(index), globe_filters_(filters...) {}

    query_stats measure_query(const area_shape& area) const override {
        const auto measure = [&](const auto& shape) {
            return is_geographic() ? index_.measure_on_globe(shape, std::get<GlobeFilters>(globe_filters_)...)
                                   : index_.measure(shape);
        };
        return std::visit(measure, area);
    }

    void list_items(const area_shape& area, std::size_t /*found*/, std::size_t /*limit*/,
                    std::vector<std::uint32_t>& items) const override {
        const auto list = [&](const auto& shape) {
            is_geographic() ? index_.query_on_globe(shape, items, std::get<GlobeFilters>(globe_filters_)...)
                            : index_.query(shape, items);
        };
        std::visit(list, area);
    }

    std::vector<nearest_item> find_neighbors(const point<double>& target, std::size_t k) const override {
        std::vector<nearest_item> hits;
        if (is_geographic()) {
            std::vector<globe::neighbor> neighbors;
            index_.nearest_on_globe(target, k, neighbors, std::numeric_limits<double>::infinity(),
                                    std::get<GlobeFilters>(globe_filters_)...);
            for (const auto& [item, distance] : neighbors) hits.push_back({item, distance});
            return hits;
        }
        std::vector<neighbor> neighbors;
        index_.nearest(target, k, neighbors);
        const distance_metric metric(traits.metric, target);
        for (const auto& [item, squared_distance] : neighbors) {
            // Between a user's coordinates, the library's double may have overflowed or underflowed.
            hits.push_back(
                {item, traits.items ? metric.measure_distance(traits.items->get_geometry()[item]) : squared_distance});
        }
        return hits;
    }

protected:
    const Index& index_;

private:
    std::tuple<GlobeFilters...> globe_filters_;
};

/// All points are within the world.
template <class Index>
class point_index_adapter final : public index_adapter<Index> {
public:
    point_index_adapter(const Index& index, tree_traits index_traits)
        : index_adapter<Index>(index, std::move(index_traits), false) {}

    tree_cell get_root() const override { return {index_.root(), this->traits.world, this->traits.world}; }

    std::array<tree_cell, 4> get_children(const tree_cell& parent) const override {
        const auto cells = index_.children(parent.node);
        const auto split = to_double(index_.split_point(parent.node));
        std::array<tree_cell, 4> result;
        for (unsigned child = 0; child < 4; ++child) {
            const auto bounds = quadrant(parent.bounds, split, child);
            result[child] = {cells[child], bounds, bounds};
        }
        return result;
    }

    void for_each_cell_item(const tree_cell& parent, index_view::item_visitor visitor) const override {
        for (auto slot = parent.node.begin; parent.node.is_leaf && slot < parent.node.end; ++slot) {
            const auto [x, y] = to_double(index_.point_at(slot));
            visitor(index_.id_at(slot), {x, y, x, y});
        }
    }

    void list_items(const area_shape& area, std::size_t found, std::size_t limit,
                    std::vector<std::uint32_t>& items) const override {
        if (found <= limit) return index_adapter<Index>::list_items(area, found, limit, items);
        const auto append_item = [&](std::uint32_t item) {
            items.push_back(item);
            return items.size() < limit;
        };
        std::visit(
            [&](const auto& shape) {
                this->is_geographic() ? index_.visit_on_globe(shape, append_item) : index_.visit(shape, append_item);
            },
            area);
    }

private:
    using index_adapter<Index>::index_;
};

/// The index stores `get_unwrapped_bounds` of each of `item_boxes`.
template <class T>
class box_index_adapter final : public index_adapter<box_index<T>, globe::exact_boxes> {
public:
    box_index_adapter(const box_index<T>& index, std::span<const box<T>> item_boxes, const tree_traits& index_traits)
        : index_adapter<box_index<T>, globe::exact_boxes>(
              index, index_traits, true,
              globe::exact_boxes{index_traits.has_crossing_items ? std::span(index_traits.items->get_geometry().boxes)
                                                                 : std::span<const box<double>>()}),
          item_boxes_(item_boxes) {}

    tree_cell get_root() const override { return make_cell(index_.root(), this->traits.world); }

    std::array<tree_cell, 4> get_children(const tree_cell& parent) const override {
        const auto cells = index_.children(parent.node);
        std::array<tree_cell, 4> result;
        for (unsigned child = 0; child < 4; ++child) {
            result[child] = make_cell(cells[child], quadrant(parent.bounds, center_of(parent.bounds), child));
        }
        return result;
    }

    void for_each_cell_item(const tree_cell& parent, index_view::item_visitor visitor) const override {
        index_.for_each_in(parent.node, [&](const box<T>& stored_box, std::uint32_t item) {
            visitor(item, to_double(this->traits.has_crossing_items ? item_boxes_[item] : stored_box));
        });
    }

private:
    using index_adapter<box_index<T>, globe::exact_boxes>::index_;

    tree_cell make_cell(const cell& node, const box<double>& bounds) const {
        return {node, bounds, to_double(index_.bounds(node))};
    }

    std::span<const box<T>> item_boxes_;
};

/// Calls `visit_cell` on each cell, depth first, and skips a cell's subtree if it returns false.
template <class Visitor>
void traverse_tree(const index_view& tree, const tree_cell& start, Visitor&& visit_cell) {
    if (!visit_cell(start) || start.node.is_leaf) return;
    for (const auto& child : tree.get_children(start)) traverse_tree(tree, child, visit_cell);
}

template <class Visitor>
void traverse_tree(const index_view& tree, Visitor&& visit_cell) {
    traverse_tree(tree, tree.get_root(), visit_cell);
}

inline void for_each_item(const index_view& tree, index_view::item_visitor visitor) {
    traverse_tree(tree, [&](const tree_cell& current) {
        tree.for_each_cell_item(current, visitor);
        return true;
    });
}

}  // namespace quadscope::queries
