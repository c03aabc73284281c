#pragma once

#include "datasets/item_json.hpp"
#include "scenes/capabilities.hpp"

namespace quadscope::support {

/// The ids are `ids`, or by default the item indices.
inline datasets::dataset make_dataset(const std::vector<box<double>>& item_bounds, bool holds_boxes,
                                      std::vector<datasets::item_id> ids = {}) {
    datasets::geometry_column geometry{.holds_boxes = holds_boxes};
    geometry.reserve(item_bounds.size());
    for (const auto& bounds : item_bounds) geometry.push_back(bounds);
    while (ids.size() < item_bounds.size()) ids.emplace_back(static_cast<std::int64_t>(ids.size()));
    return {std::move(geometry), datasets::id_column(std::move(ids))};
}

inline void replace_items(scenes::item_editor& target, const datasets::dataset& items, bool is_geographic = false) {
    target.replace_items(normalize_items(items, is_geographic), build_id_lookup(items));
}

}  // namespace quadscope::support
