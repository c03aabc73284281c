// The data scene's changes of live items.
#include <format>

#include "datasets/item_json.hpp"
#include "scenes/data/data_scene.hpp"
#include "scenes/data/world_bounds.hpp"

namespace quadscope::scenes::data {

std::shared_ptr<datasets::geometry_column> data_scene::copy_geometry(const datasets::dataset& items) {
    auto copy = geometry_pool_.acquire();
    *copy = items.get_geometry();
    return copy;
}

void data_scene::replace_items(const datasets::dataset& items, datasets::id_lookup lookup) {
    const auto extent = compute_extent(items.get_geometry());
    // A client may replace all items on each of its frames, so the world stays unchanged where possible.
    const bool is_same_stream = contents_.source->kind == source_kind::live && items.is_geographic() == is_geographic();
    if (is_same_stream && contents_.extent &&
        (!extent || is_world_size_adequate(contents_.world, *extent, is_geographic()))) {
        contents_.extent = extent;
    } else if (is_same_stream && contents_.extent && touches(contents_.world, *extent) &&
               is_world_size_adequate(grow_world_bounds(contents_.world, *extent, is_geographic()), *extent,
                                      is_geographic())) {
        contents_.extent = extent;
        contents_.world = grow_world_bounds(contents_.world, *extent, is_geographic());
    } else {
        const bool keeps_query =
            is_same_stream || (contents_.source->kind == source_kind::none && !items.is_geographic());
        contents_ = make_data_contents({.kind = source_kind::live}, items);
        if (!keeps_query) playback_.pinned_query.reset();
    }
    if (extent) contents_.peak_half_side = std::max(contents_.peak_half_side, half_side_of(*extent));
    contents_.items = items;
    lookup_ = std::move(lookup);
}

datasets::id_lookup& data_scene::get_id_lookup(std::string_view method) {
    if (contents_.source->series) {
        throw common::request_error(common::error_kind::unsupported,
                                    std::format("{} can't change a time series; items.set replaces it", method));
    }
    if (!lookup_) lookup_ = build_id_lookup(contents_.items);
    return *lookup_;
}

void data_scene::edit_items(std::function_ref<void(datasets::geometry_column&, datasets::id_column_editor&)> edit) {
    const auto geometry = copy_geometry(contents_.items);
    datasets::id_column_editor ids(contents_.items.get_ids());
    edit(*geometry, ids);
    contents_.items = contents_.items.with_geometry(geometry).with_ids(std::move(ids).finish());
    const auto extent = compute_extent(*geometry);
    if (extent && !contents_.extent) {
        contents_ = make_data_contents({.kind = source_kind::live}, contents_.items);
    } else if (extent) {
        update_extent(contents_, *extent);
    }
    contents_.extent = extent;
}

void data_scene::update_items(const datasets::dataset& changes) {
    auto& lookup = get_id_lookup("items.update");
    const auto normalized = normalize_items(changes, is_geographic());
    std::vector<datasets::item_id> changed_ids;
    changed_ids.reserve(changes.size());
    for (std::uint32_t index = 0; index < changes.size(); ++index)
        changed_ids.push_back(datasets::to_item_id(changes.get_ids()[index]));
    if (contents_.source->kind == source_kind::file && match_id_types(changed_ids, lookup)) {
        // Throws if `changes` has the same id as both a number and a string.
        build_id_lookup(changes.with_ids(datasets::id_column(changed_ids)));
    }
    if (std::cmp_greater(lookup.size() + changed_ids.size(), quota_.max_items)) {
        const auto added = std::ranges::count_if(changed_ids, [&](const auto& id) { return !lookup.contains(id); });
        quota_.check_item_count(lookup.size() + static_cast<std::size_t>(added));
    }
    if (changed_ids.empty()) return;
    edit_items([&](datasets::geometry_column& geometry, datasets::id_column_editor& ids) {
        if (changes.get_geometry().holds_boxes) geometry.convert_to_boxes();
        for (std::size_t index = 0; index < changed_ids.size(); ++index) {
            const auto [entry, is_new] = lookup.try_emplace(changed_ids[index], geometry.size());
            if (is_new) ids.set_id(entry->second, std::move(changed_ids[index]));
            geometry.set_bounds(entry->second, normalized.get_geometry()[index]);
        }
    });
}

std::size_t data_scene::remove_items(std::vector<datasets::item_id> removed_ids) {
    auto& lookup = get_id_lookup("items.remove");
    if (contents_.source->kind == source_kind::file) match_id_types(removed_ids, lookup);
    const auto previous_count = lookup.size();
    if (std::ranges::none_of(removed_ids, [&](const auto& id) { return lookup.contains(id); })) return 0;
    edit_items([&](datasets::geometry_column& geometry, datasets::id_column_editor& ids) {
        for (const auto& id : removed_ids) {
            const auto entry = lookup.find(id);
            if (entry == lookup.end()) continue;
            // Moves the last item to `removed_index`, so that the item indices stay contiguous.
            const auto removed_index = entry->second, last = geometry.size() - 1;
            auto last_id = datasets::to_item_id(ids[last]);
            lookup.at(last_id) = removed_index;
            lookup.erase(entry);
            ids.set_id(removed_index, std::move(last_id));
            geometry.set_bounds(removed_index, geometry[last]);
            geometry.resize(last);
        }
    });
    return previous_count - lookup.size();
}

}  // namespace quadscope::scenes::data
