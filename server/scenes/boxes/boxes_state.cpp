#include "scenes/boxes/boxes_state.hpp"

#include "scenes/boxes/boxes_scene.hpp"
#include "scenes/boxes/frame_builder.hpp"

namespace quadscope::scenes::boxes {

boxes_state::boxes_state(std::shared_ptr<const box_snapshot> boxes, const planar::playback_state& playback,
                         const std::optional<query_shape>& query)
    : planar_state(*boxes->tree, boxes->statistics, playback), boxes_(std::move(boxes)) {
    if (query) query_.emplace(tree_, *query);
}

json boxes_state::get_statistics() const {
    auto result = planar_state::get_statistics();
    result.update(get_pair_statistics(*boxes_));
    return result;
}

protocol::bytes boxes_state::encode_frame(const view_key& key, const room_status& status) const {
    const auto query = get_query_for_view(key);
    return protocol::encode(build_frame(*boxes_, start_frame(key, status, query), query, key));
}

std::unique_ptr<scene> boxes_state::fork(const scene_quota& quota, bool /*is_for_watcher*/) const {
    return make_scene(playback_, quota.thread_count);
}

}  // namespace quadscope::scenes::boxes
