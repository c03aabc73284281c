#pragma once

#include "scenes/planar/planar_state.hpp"
#include "scenes/points/any_index.hpp"

namespace quadscope::scenes::points {

/// The indexed points of one tick. States that differ only in their query share it.
struct indexed_points {
    any_index index;
    std::unique_ptr<const queries::index_view> tree;  ///< Of `index`.
    queries::index_statistics statistics;
};

class points_state final : public planar::planar_state {
public:
    points_state(std::shared_ptr<const indexed_points> points, const planar::playback_state& playback,
                 const std::optional<query_shape>& query);

    protocol::bytes encode_frame(const view_key& key, const room_status& status) const override;
    std::unique_ptr<scene> fork(const scene_quota& quota, bool is_for_watcher) const override;

private:
    std::shared_ptr<const indexed_points> points_;
};

}  // namespace quadscope::scenes::points
