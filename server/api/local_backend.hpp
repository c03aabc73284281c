#pragma once

#include "api/backend.hpp"
#include "common/weak_cache.hpp"
#include "rooms/room_registry.hpp"

namespace quadscope::api {

/// The backend of the process that runs the rooms.
class local_backend final : public backend {
public:
    local_backend(const rooms::room_registry::simulation_factory& create_main_simulation, unsigned tick_threads,
                  auth::access_options options, const resources::server_limits& server_limits = {})
        : backend(std::move(options), server_limits),
          registry(create_main_simulation, tick_threads, access, limits, metrics, memory, guest_memory) {
        room_registry = &registry;
    }
    ~local_backend() override { stop(); }

    /// Null if there is no such room.
    std::shared_ptr<const rooms::auth_context> create_auth_context(std::string_view room_id,
                                                                   const auth::auth_request& request) const;

    task<std::shared_ptr<const rooms::auth_context>> authenticate(const std::string& room_id,
                                                                  const auth::auth_request& request) override;
    task<std::string> dispatch_call(client_context& client, const method_definition& method,
                                    protocol::request& call) override;
    task<transfer_reply> dispatch_transfer(const client_context& client, transfer_request request) override;
    void stop() override;

    rooms::room_registry registry;

private:
    task<transfer_reply> run_download(const client_context& client, transfer_request request);
    /// Like `count_as_unsent`, but a file that its scene caches counts once for all concurrent downloads.
    std::shared_ptr<const std::string> count_file_as_unsent(std::shared_ptr<const std::string> bytes);

    common::weak_cache<const std::string*, std::string> unsent_files_;
};

}  // namespace quadscope::api
