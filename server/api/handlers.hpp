// What the files in handlers/ share. A handler gets parameters that match its definition in calls.schema.json. It
// returns its result as JSON text, or throws request_error.
#pragma once

#include <string>
#include <vector>

#include "api/client_context.hpp"
#include "protocol/rpc/param_reader.hpp"

namespace quadscope::api {

struct method_handler {
    std::string_view method;
    auth::access_level required_level;
    /// Exactly one of these two is set. `handle` runs on the origin, unless `runs_on_edge`.
    task<std::string> (*handle)(client_context& client, protocol::request& call) = nullptr;
    /// Changes what a WebSocket receives. It never waits, and an edge runs it itself.
    std::string (*handle_on_socket)(client_context& client, const protocol::param_reader& params) = nullptr;
    bool runs_on_edge = false;
    bool is_out_of_band = false;    ///< Bypasses the queue and the call rate.
    bool creates_room = false;      ///< Counts toward the rate of new rooms.
    bool has_large_result = false;  ///< Is rejected above the reply rate.
};

// One for each file in handlers/.
std::vector<method_handler> list_registry_handlers();
std::vector<method_handler> list_room_handlers();
std::vector<method_handler> list_command_handlers();
std::vector<method_handler> list_query_handlers();
std::vector<method_handler> list_tuner_handlers();
std::vector<method_handler> list_stream_handlers();

/// Returns `read(snapshot, memory)`, run on the client's worker. The snapshot is taken when the work starts, so that
/// queued calls keep no old tree alive. `read` must reserve the memory of its result before building it.
template <class Read>
auto read_on_worker(const client_context& client, Read read) {
    return common::run_on(client.select_worker(), [&client, read = std::move(read)] {
        if (!client.has_access(auth::access_level::control_main))
            common::throw_if_error(client.server.check_unsent_replies());
        resources::memory_reservation memory(client.get_memory_budget());
        return read(*client.local_room->get_readable_snapshot(client.get_level()), memory);
    });
}

/// Returns the peak bytes of a `snapshot.get` reply, an explanation or an exported file with at most `max_records`
/// records.
std::size_t estimate_export_bytes(const rooms::room_snapshot& snapshot, std::size_t max_records = std::size_t{1} << 20);

}  // namespace quadscope::api
