#pragma once

#include "scenes/boxes/indexed_boxes.hpp"
#include "scenes/planar/planar_state.hpp"

namespace quadscope::scenes::boxes {

/// The indexed boxes of one tick. States that differ only in their query share it.
struct box_snapshot : indexed_boxes<float> {
    std::vector<box<float>> owned_boxes;
};

class boxes_state final : public planar::planar_state {
public:
    boxes_state(std::shared_ptr<const box_snapshot> boxes, const planar::playback_state& playback,
                const std::optional<query_shape>& query);

    json get_statistics() const override;
    queries::pair_list list_pairs(std::size_t limit) const override {
        return boxes_->pairs.list_pairs(boxes_->index, limit, "count, large_share or capacity");
    }
    protocol::bytes encode_frame(const view_key& key, const room_status& status) const override;
    std::unique_ptr<scene> fork(const scene_quota& quota, bool is_for_watcher) const override;

private:
    std::shared_ptr<const box_snapshot> boxes_;
};

}  // namespace quadscope::scenes::boxes
