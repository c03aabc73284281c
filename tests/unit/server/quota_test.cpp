// The limits on the work and memory that watchers can cause.
#include <gtest/gtest.h>

#include "api/client_context.hpp"
#include "api/local_backend.hpp"
#include "support/backend.hpp"

namespace quota_test {

using namespace quadscope;
using namespace quadscope::rooms;

const auto create_terrain_simulation = support::make_simulation_factory("terrain", {{"size", 65}});

TEST(room_registry, rejects_a_guest_room_over_the_limit_before_creating_its_scene) {
    api::local_backend server(create_terrain_simulation, 1, {},
                              {.guest_room = {.max_rooms = 0, .idle_timeout = std::chrono::hours(1)}});
    const auto create_simulation = [](const scenes::scene_quota& quota) {
        ADD_FAILURE() << "the scene was created";
        return create_terrain_simulation(quota);
    };
    EXPECT_THROW(server.registry.create(create_simulation, "", {.is_guest = true},
                                        server.registry.select_loop_for_new_room(true)),
                 common::request_error);
}

TEST(local_backend, counts_a_cached_file_once_as_unsent_while_any_watcher_holds_it) {
    api::local_backend server(create_terrain_simulation, 1, {});
    api::client_rate_limiters rate_limiters;
    const api::client_context viewer(
        server, server.watcher_worker,
        std::make_shared<const auth_context>(server.registry.find("main"), auth::access_level::watch), rate_limiters);
    const auto download = [&] {
        return support::run_task(server.watcher_worker, run_transfer(viewer, {.name = "heights.bin"})).file.bytes;
    };
    std::vector downloads{download(), download()};
    EXPECT_EQ(server.watcher_unsent_bytes, 16U + 2 * 65 * 65);
    // Ensures that the worker has released its reference too.
    server.stop();
    downloads.clear();
    EXPECT_EQ(server.watcher_unsent_bytes, 0U);
}

}  // namespace quota_test
