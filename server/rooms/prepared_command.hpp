// The first half of a change: the slow work that needs only a published snapshot, and changes nothing.
#pragma once

#include "resources/memory_budget.hpp"
#include "rooms/command.hpp"
#include "rooms/room_snapshot.hpp"

namespace quadscope::rooms {

/// From `set_scene` or `load_file`.
struct prepared_scene {
    scene_setup setup;
    bool may_discard;
    bool is_upload = false;
    json report = json::object();
};

struct prepared_params {
    json changes;
    /// Keeps the results of `scene::prepare` alive until the room's own scene has found them. May be null.
    std::unique_ptr<scenes::scene> prepared_fork;
};

struct prepared_items {
    datasets::dataset items;  ///< Normalized.
    datasets::id_lookup lookup;
    bool follows_room_geographic;
    bool may_discard;
};

using prepared_command = std::variant<prepared_scene, prepared_params, prepared_items, commands::pause,
                                      commands::resume, commands::reset, commands::step, commands::set_query,
                                      commands::update_items, commands::remove_items, commands::call_scene>;

enum class preparation_thread : std::uint8_t {
    room,        ///< The work is negligible.
    background,  ///< The room's background loop, which keeps slow changes in order.
    worker,      ///< One of the client's workers: the work is proportional to what it sent.
};

preparation_thread select_preparation_thread(const command& change, const room_snapshot& current);

struct preparation_context {
    const room_snapshot& current;
    const scenes::scene_quota& quota;
    unsigned snapshot_count;
    std::size_t room_memory_bytes;          ///< What the room has reserved already.
    resources::memory_reservation& memory;  ///< Receives the memory of the result.
};

/// Throws request_error.
prepared_command prepare_command(command change, const preparation_context& context);

}  // namespace quadscope::rooms
