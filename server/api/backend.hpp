#pragma once

#include <atomic>

#include "api/file_transfer.hpp"
#include "api/share_link.hpp"
#include "common/emergency_reserve.hpp"
#include "common/task.hpp"
#include "resources/server_limits.hpp"
#include "resources/server_metrics.hpp"
#include "rooms/auth_context.hpp"
#include "rooms/room_registry.hpp"

namespace quadscope::api {

using common::task;
using protocol::json;

class client_context;
struct method_definition;

/// The state that all connections share. `local_backend` runs the rooms; an edge's backend forwards to an origin.
class backend {
public:
    backend(auth::access_options options, const resources::server_limits& server_limits)
        : limits(server_limits),
          access(std::move(options)),
          memory(std::make_shared<resources::memory_budget>("the server's memory budget", limits.memory_bytes)),
          guest_memory(std::make_shared<resources::memory_budget>("the memory budget of all guests",
                                                                  limits.get_guest_memory_bytes(), memory)),
          watcher_worker("rpc-low", limits.watcher_calls_cpu_share) {
        controller_workers[0].post_periodic(std::chrono::seconds(1), common::refill_emergency_reserve);
    }
    virtual ~backend() = default;

    // These three run on a connection's thread. Their arguments must outlive the task.
    /// Returns null if there is no such room.
    virtual task<std::shared_ptr<const rooms::auth_context>> authenticate(const std::string& room_id,
                                                                          const auth::auth_request& request) = 0;
    /// Runs a call that has passed the client's rate limits, and returns its complete reply. Throws request_error.
    virtual task<std::string> dispatch_call(client_context& client, const method_definition& method,
                                            protocol::request& call) = 0;
    /// Throws request_error.
    virtual task<transfer_reply> dispatch_transfer(const client_context& client, transfer_request request) = 0;

    /// After this nothing is posted to the connections' threads, so they may be destroyed.
    virtual void stop();

    /// Counts the text toward `watcher_unsent_bytes` and `guest_memory` for as long as the result exists.
    std::shared_ptr<const std::string> count_as_unsent(std::shared_ptr<const std::string> text);
    /// Fails while watchers' unsent replies are at their limit.
    common::expected<> check_unsent_replies() const;

    const resources::server_limits limits;
    const auth::access_policy access;
    const std::shared_ptr<resources::memory_budget> memory, guest_memory;  ///< Parent and child.
    server_address_info address_info;                                      ///< Set before the first connection.
    rooms::room_registry* room_registry = nullptr;                         ///< Null on an edge.
    resources::server_metrics metrics;
    std::atomic<std::size_t> watcher_unsent_bytes = 0, watcher_upload_bytes = 0;
    std::atomic<std::size_t> watcher_tuning_count = 0, controller_tuning_count = 0;

    // Expensive calls run here on a published snapshot, so that they block neither ticks nor sockets.
    common::event_loop watcher_worker;
    std::array<common::event_loop, 2> controller_workers{common::event_loop("rpc"), common::event_loop("rpc")};
    std::atomic<std::size_t> next_controller_worker = 0;
};

}  // namespace quadscope::api
