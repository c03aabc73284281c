#include "queries/search.hpp"

#include <algorithm>
#include <limits>

namespace quadscope::queries {
namespace {

/// Returns all items that are at most `distance` from `target`.
std::vector<nearest_item> list_items_within(const index_view& tree, const point<double>& target,
                                            comparable_distance distance) {
    const distance_metric metric(tree.traits.metric, target);
    constexpr auto no_limit = std::numeric_limits<std::size_t>::max();
    std::vector<nearest_item> hits;
    for (const auto item : list_hits(tree, circle<double>{target, metric.to_distance(distance)}, 0, no_limit)) {
        const auto item_distance = metric.measure_distance(tree.traits.items->get_geometry()[item]);
        if (item_distance <= distance) hits.push_back({item, item_distance});
    }
    return hits;
}

}  // namespace

region make_region(const index_view& tree, const area_shape& area) {
    if (const auto* query_box = std::get_if<box<double>>(&area)) return region(*query_box);
    return {tree.traits.metric, std::get<circle<double>>(area)};
}

std::vector<std::uint32_t> list_hits(const index_view& tree, const area_shape& area, std::size_t found,
                                     std::size_t limit) {
    std::vector<std::uint32_t> items;
    if (limit > 0) tree.list_items(area, found, limit, items);
    items.resize(std::min(items.size(), limit));
    return items;
}

std::vector<nearest_item> find_nearest(const index_view& tree, const nearest_query& query) {
    const auto& items = tree.traits.items;
    if (!items || query.k == 0) return tree.find_neighbors(query.target, query.k);
    // One more shows whether the last hit ties with items that the library omitted, which may have smaller ids.
    auto hits = tree.find_neighbors(query.target, query.k + 1);
    if (hits.size() > query.k && hits[query.k].distance == hits[query.k - 1].distance) {
        hits = list_items_within(tree, query.target, hits.back().distance);
    }
    const auto is_nearer = [&ids = items->get_ids()](const nearest_item& a, const nearest_item& b) {
        return a.distance != b.distance ? a.distance < b.distance : ids[a.item] < ids[b.item];
    };
    const auto count = std::min(hits.size(), query.k);
    std::ranges::partial_sort(hits, hits.begin() + static_cast<std::ptrdiff_t>(count), is_nearer);
    hits.resize(count);
    return hits;
}

}  // namespace quadscope::queries
