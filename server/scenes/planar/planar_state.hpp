// Base class of the 2D scene states: queries, and the common statistics and frame fields.
#pragma once

#include "protocol/frames/points_frame.hpp"
#include "scenes/scene.hpp"
#include "scenes/scene_clock.hpp"

namespace quadscope::scenes::planar {

/// The scene state that a fork copies, other than its parameters.
struct playback_state {
    scene_clock clock;
    std::optional<query_shape> pinned_query;  ///< Empty while the scene's default query applies.
};

class planar_state : public scene_state, public queries::queryable, public exportable {
public:
    /// The derived state keeps `tree` alive.
    planar_state(const queries::index_view& tree, const queries::index_statistics& statistics,
                 const playback_state& playback, bool holds_user_data = false, bool shows_user_data = false);

    json get_statistics() const override;
    void write_snapshot(protocol::json_writer& writer) const override;
    const queryable* get_queryable() const override { return this; }
    const exportable* get_exportable() const override { return this; }
    served_file export_file(std::string_view name, const query_parameters& params) const override;

protected:
    std::optional<queries::evaluated_query> get_query_for_view(const view_key& key) const {
        return key.own_query ? queries::evaluated_query(tree_, *key.own_query) : query_;
    }
    /// Returns a frame with every field set except the cells, items and density.
    protocol::points_frame start_frame(const view_key& key, const room_status& status,
                                       const std::optional<queries::evaluated_query>& query) const;

    playback_state playback_;
};

/// Copies `status` into `frame`.
void write_room_status(protocol::points_frame& frame, const room_status& status);

}  // namespace quadscope::scenes::planar
