// The spatial index of a user's items.
#pragma once

#include <quadscope/point_tree.hpp>

#include "common/object_pool.hpp"
#include "datasets/dataset.hpp"
#include "scenes/boxes/indexed_boxes.hpp"

namespace quadscope::scenes::data {

/// All inputs of a tree except its items.
struct tree_settings {
    box<double> world{0, 0, 1, 1};
    std::uint32_t capacity = 0, max_depth = 0;

    bool operator==(const tree_settings&) const = default;
};

struct indexed_points {
    point_tree<double> index;
    std::unique_ptr<const queries::index_view> tree;  ///< A view of `index`.
    queries::index_statistics statistics;
};

/// Immutable items and their tree. Exactly one of `points` and `boxes` is set.
struct data_index {
    datasets::dataset items;
    tree_settings settings;
    std::shared_ptr<const indexed_points> points;
    std::shared_ptr<const boxes::indexed_boxes<double>> boxes;

    const queries::index_view& get_tree() const { return points ? *points->tree : *boxes->tree; }
    const queries::index_statistics& get_index_statistics() const {
        return points ? points->statistics : boxes->statistics;
    }
    /// Returns the size of the tree and the items' coordinates, without their ids.
    std::size_t get_memory_bytes() const;
};

/// Builds successive indexes. Each build passes only the changed items to the tree.
class index_builder {
public:
    explicit index_builder(unsigned threads) : threads_(threads) {}

    /// All `items` must be within `settings.world`.
    data_index build(const datasets::dataset& items, const tree_settings& settings);

    /// Returns the size of the incrementally updated box tree, with its pair search, or 0 for points.
    std::size_t get_box_tree_bytes() const;
    /// Returns the sizes of the last indexes, newest first, and 0 where there was none. A reader or the object pool may
    /// keep them alive.
    std::span<const std::size_t> get_recent_index_bytes() const { return recent_index_bytes_; }

private:
    struct incremental_tree {
        box_tree<double> tree;
        tree_settings settings;
        std::vector<box_handle> handles;
    };

    std::shared_ptr<const indexed_points> index_points(const datasets::dataset& items, const tree_settings& settings);
    std::shared_ptr<const boxes::indexed_boxes<double>> index_boxes(const datasets::dataset& items,
                                                                    const tree_settings& settings);

    unsigned threads_;
    data_index last_;
    std::array<std::size_t, 3> recent_index_bytes_{};
    std::unique_ptr<incremental_tree> incremental_;
    common::object_pool<indexed_points> point_index_pool_;
    common::object_pool<boxes::indexed_boxes<double>> box_index_pool_;
};

}  // namespace quadscope::scenes::data
