#include "scenes/points/points_state.hpp"

#include "scenes/points/frame_builder.hpp"
#include "scenes/points/points_scene.hpp"

namespace quadscope::scenes::points {

points_state::points_state(std::shared_ptr<const indexed_points> points, const planar::playback_state& playback,
                           const std::optional<query_shape>& query)
    : planar_state(*points->tree, points->statistics, playback), points_(std::move(points)) {
    if (query) query_.emplace(tree_, *query);
}

protocol::bytes points_state::encode_frame(const view_key& key, const room_status& status) const {
    const auto query = get_query_for_view(key);
    auto frame = start_frame(key, status, query);
    build_frame(frame, points_->index, query, key);
    return protocol::encode(frame);
}

std::unique_ptr<scene> points_state::fork(const scene_quota& quota, bool /*is_for_watcher*/) const {
    return make_scene(playback_, quota.thread_count);
}

}  // namespace quadscope::scenes::points
