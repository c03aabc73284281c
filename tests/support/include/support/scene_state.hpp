#pragma once

#include "rooms/local_room.hpp"

namespace quadscope::support {

/// Returns the members that `state` adds to `snapshot.get`, as the text of an object.
inline std::string serialize_snapshot(const scenes::scene_state& state) {
    protocol::json_writer writer;
    state.write_snapshot(writer.begin_object());
    return writer.end_object().take_text();
}

/// Returns all that a client can read, except the room's id, timings and the data's edition.
inline std::string serialize_room(const rooms::local_room& room) {
    const auto snapshot = room.get_snapshot();
    auto description = room.describe(*snapshot, true);
    description.erase("room");
    if (description.contains("data")) description["data"].erase("edition");
    return description.dump() + serialize_snapshot(*snapshot->state);
}

}  // namespace quadscope::support
