#include "scenes/data/data_state.hpp"

#include "queries/shape_json.hpp"
#include "scenes/boxes/frame_builder.hpp"
#include "scenes/data/data_scene.hpp"
#include "scenes/points/frame_builder.hpp"

namespace quadscope::scenes::data {

cached_index_state::cached_index_state(data_index built, const std::optional<query_shape>& shape)
    : index(std::move(built)),
      query(shape ? std::optional(queries::evaluated_query(index.get_tree(), *shape)) : std::nullopt) {}

std::shared_ptr<const protocol::data_frame> cached_index_state::get_or_build_frame(
    const view_key& key, std::function_ref<protocol::data_frame()> build_uncached) const {
    std::unique_lock lock(mutex_);
    if (const auto entry = frames_.find(key); entry != frames_.end()) return entry->second;
    lock.unlock();
    // The cache holds a copy, whose vectors have no spare capacity.
    const auto frame = build_uncached();
    auto new_frame = std::make_shared<const protocol::data_frame>(frame);
    lock.lock();
    std::size_t uncommon_cell_count = key.is_common() ? 0 : new_frame->get_plane().cells.size();
    for (const auto& [cached_key, cached] : frames_) {
        if (!cached_key.is_common()) uncommon_cell_count += cached->get_plane().cells.size();
    }
    if (frames_.size() >= max_cached_frames || uncommon_cell_count > max_uncommon_cell_count) {
        std::erase_if(frames_, [](const auto& entry) { return !entry.first.is_common(); });
    }
    frames_[key] = new_frame;
    return new_frame;
}

data_state::data_state(data_contents contents, std::shared_ptr<const cached_index_state> cached_index,
                       const planar::playback_state& playback)
    : planar_state(cached_index->index.get_tree(), cached_index->index.get_index_statistics(), playback,
                   /*holds_user_data=*/contents.get_max_item_count() > 0,
                   /*shows_user_data=*/contents.source->kind != source_kind::none),
      contents_(std::move(contents)),
      cached_index_(std::move(cached_index)) {
    query_ = cached_index_->query;
    dataset_ = &contents_.items;
}

json data_state::get_description(bool is_controller) const {
    const auto& source = *contents_.source;
    json time;
    if (const auto& rows = source.series) {
        time = {{"from", rows->get_first_time()},
                {"to", rows->get_last_time()},
                {"dates", rows->has_dates()},
                {"loop_seconds", datasets::time_series::loop_seconds}};
    }
    return {{"geographic", summary.is_geographic},
            {"data",
             {{"kind", tree_.holds_boxes ? "boxes" : "points"},
              {"source", source.kind},
              {"count", contents_.get_max_item_count()},
              {"extent", contents_.extent ? queries::shape_to_json(*contents_.extent) : json()},
              {"core", source.trimmed_extent ? queries::shape_to_json(*source.trimmed_extent) : json()},
              {"edition", source.edition},
              {"name", is_controller ? source.name : json()},
              {"report", is_controller ? source.report : json()},
              {"time", time}}}};
}

json data_state::get_statistics() const {
    auto statistics = planar_state::get_statistics();
    if (cached_index_->index.boxes) statistics.update(boxes::get_pair_statistics(*cached_index_->index.boxes));
    if (contents_.time) statistics["time"] = *contents_.time;
    return statistics;
}

queries::pair_list data_state::list_pairs(std::size_t limit) const {
    if (const auto& boxes = cached_index_->index.boxes) return boxes->pairs.list_pairs(boxes->index, limit, "capacity");
    return summary.item_count == 0 ? queries::pair_list() : planar_state::list_pairs(limit);
}

protocol::data_frame data_state::build_uncached_frame(const view_key& key) const {
    const auto& [x0, y0, x1, y1] = contents_.world;
    protocol::data_frame frame{.geographic = summary.is_geographic, .world = {x0, y0, x1, y1}};
    const auto query = get_query_for_view(key);
    auto base_frame = start_frame(key, {}, query);
    if (cached_index_->index.boxes) {
        frame.items = boxes::build_frame(*cached_index_->index.boxes, std::move(base_frame), query, key);
    } else {
        points::build_frame(base_frame, cached_index_->index.points->index, query, key);
        frame.items = std::move(base_frame);
    }
    return frame;
}

protocol::bytes data_state::encode_frame(const view_key& key, const room_status& status) const {
    auto frame = *cached_index_->get_or_build_frame(key, [&] { return build_uncached_frame(key); });
    frame.time = contents_.time;
    planar::write_room_status(frame.get_plane(), status);
    return protocol::encode(frame);
}

std::unique_ptr<scene> data_state::fork(const scene_quota& quota, bool is_for_watcher) const {
    quota.check_item_count(contents_.get_all_positions().size());
    auto contents = contents_;
    if (is_for_watcher) {
        auto source = std::make_shared<data_source>(*contents_.source);
        source->name = source->report = nullptr;
        contents.source = std::move(source);
    }
    return std::make_unique<data_scene>(quota, std::move(contents), playback_, cached_index_);
}

}  // namespace quadscope::scenes::data
