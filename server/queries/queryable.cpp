#include "queries/queryable.hpp"

#include "queries/shape_json.hpp"

namespace quadscope::queries {

datasets::geometry_column queryable::copy_geometry() const {
    datasets::geometry_column geometry{.holds_boxes = tree_.holds_boxes};
    geometry.resize(statistics_.count);
    for_each_item(tree_, [&](std::uint32_t item, const box<double>& bounds) { geometry.set_bounds(item, bounds); });
    return geometry;
}

query_result queryable::run_query(const query_shape& shape, std::size_t limit) const {
    check_shape(shape, tree_.is_geographic());
    const auto* nearest = std::get_if<nearest_query>(&shape);
    if (nearest == nullptr) {
        const evaluated_query query(tree_, shape);
        const auto [opened, checked, found] = query.get_statistics();
        return {.ids = list_hits(tree_, query.get_area(), found, limit),
                .opened = opened,
                .checked = checked,
                .found = found};
    }
    const distance_metric metric(tree_.traits.metric, nearest->target);
    query_result result;
    for (const auto& hit : find_nearest(tree_, {nearest->target, std::min(nearest->k, limit)})) {
        result.ids.push_back(hit.item);
        result.distances.push_back(metric.to_distance(hit.distance));
    }
    result.found = result.ids.size();
    return result;
}

pair_list queryable::list_pairs(std::size_t /*limit*/) const {
    throw common::request_error(common::error_kind::unsupported, "query.pairs needs a scene with boxes");
}

}  // namespace quadscope::queries
