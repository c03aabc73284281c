#pragma once

#include <algorithm>

#include "common/stopwatch.hpp"
#include "queries/search.hpp"

namespace quadscope::queries {

/// A query evaluated on one tick's index. Frame builders use it to test which cells are opened and which items match.
class evaluated_query {
public:
    evaluated_query(const index_view& tree, const query_shape& shape) : shape_(shape) {
        common::stopwatch stopwatch;
        if (const auto* nearest = std::get_if<nearest_query>(&shape)) {
            const auto hits = find_nearest(tree, *nearest);
            elapsed_ns_ = stopwatch.take_elapsed_ns();
            const distance_metric metric(tree.traits.metric, nearest->target);
            area_ = circle<double>{nearest->target, hits.empty() ? 0 : metric.to_finite_radius(hits.back().distance)};
            for (const auto& hit : hits) nearest_items_.push_back(hit.item);
            std::ranges::sort(nearest_items_);
            stats_ = tree.measure_query(area_);
            stats_.found = hits.size();
        } else {
            const auto* area = std::get_if<box<double>>(&shape);
            if (area == nullptr) {
                area_ = std::get<circle<double>>(shape);
            } else {
                area_ = tree.is_geographic() ? datasets::normalize_longitude(*area) : *area;
            }
            stats_ = tree.measure_query(area_);
            elapsed_ns_ = stopwatch.take_elapsed_ns();
        }
        region_ = make_region(tree, area_);
    }

    const query_shape& get_shape() const { return shape_; }
    /// For a nearest query, the circle through the farthest hit. On the globe, a box has its longitudes within ±180.
    const area_shape& get_area() const { return area_; }
    const query_stats& get_statistics() const { return stats_; }
    std::uint64_t get_elapsed_ns() const { return elapsed_ns_; }

    bool intersects_bounds(const box<double>& bounds) const { return region_.intersects_bounds(bounds); }

    bool matches_item(const box<double>& item_box, std::uint32_t item) const {
        return nearest_items_.empty() ? region_.matches_item(item_box)
                                      : std::ranges::binary_search(nearest_items_, item);
    }

    /// Returns all hits in unspecified order. `tree` must be the one passed to the constructor.
    std::vector<std::uint32_t> list_all_hits(const index_view& tree) const {
        return nearest_items_.empty() ? list_hits(tree, area_, stats_.found, stats_.found) : nearest_items_;
    }

private:
    query_shape shape_;
    area_shape area_;
    region region_{box<double>{}};
    std::vector<std::uint32_t> nearest_items_;  ///< Sorted.
    query_stats stats_{};
    std::uint64_t elapsed_ns_ = 0;
};

}  // namespace quadscope::queries
