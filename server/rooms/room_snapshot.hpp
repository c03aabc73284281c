#pragma once

#include "rooms/scene_setup.hpp"

namespace quadscope::rooms {

/// The immutable result of a tick or a change. Any thread may read it.
struct room_snapshot {
    std::shared_ptr<const scene_settings> settings;
    std::shared_ptr<const scenes::scene_state> state;
    scenes::room_status status;
    double time_ms;

    const scenes::scene_descriptor& get_descriptor() const { return *settings->descriptor; }
    /// Throws request_error, which names `purpose`, if the scene has no points or boxes.
    const queries::queryable& get_queryable(std::string_view purpose) const {
        if (const auto* items = state->get_queryable()) return *items;
        throw common::request_error(common::error_kind::unsupported,
                                    std::string(purpose) + " needs a scene with points or boxes");
    }
};

}  // namespace quadscope::rooms
