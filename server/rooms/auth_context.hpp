#pragma once

#include "rooms/local_room.hpp"

namespace quadscope::rooms {

/// The access level of one (room, token) pair. Edge connections share it, and it is revalidated on reconnect.
struct auth_context {
    enum class auth_state : std::uint8_t { valid, pending, room_ended };

    auth_context(const std::shared_ptr<local_room>& own_room, auth::access_level granted)
        : room(own_room), local(own_room), level(granted) {}
    /// For an edge, whose origin has not answered yet.
    auth_context(std::shared_ptr<room_interface> remote_room, std::string bearer)
        : room(std::move(remote_room)), state(auth_state::pending), token(std::move(bearer)) {}

    const std::shared_ptr<room_interface> room;
    const std::shared_ptr<local_room> local;  ///< The same as `room`. Null on an edge.
    std::atomic<auth::access_level> level = auth::access_level::none;
    std::atomic<auth_state> state = auth_state::valid;
    const std::string token;  ///< Set only on an edge, which forwards it.

    bool has_room_ended() const { return state == auth_state::room_ended || room->has_ended(); }
    std::string describe_pending_state() const {
        return room->get_health_error().value_or("the origin has not answered yet");
    }
};

}  // namespace quadscope::rooms
