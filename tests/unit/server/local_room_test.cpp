// Rooms and their registry, with small limits and a manual clock.
#include <gtest/gtest.h>

#include "support/backend.hpp"

namespace local_room_test {

using namespace quadscope;
using namespace quadscope::rooms;
using namespace std::chrono_literals;

using support::run_on_loop;
using support::wait_until;

const auto create_points_simulation = support::make_simulation_factory("points");

std::shared_ptr<local_room> create_room(api::local_backend& server, bool is_guest) {
    auto& thread = server.registry.select_loop_for_new_room(is_guest);
    return run_on_loop(thread,
                       [&] { return server.registry.create(create_points_simulation, "", {is_guest}, thread); });
}

TEST(event_loop, repeats_a_periodic_job_after_it_throws) {
    std::atomic<int> run_count = 0;
    common::event_loop loop("test");
    loop.post_periodic(1ms, [&] {
        if (++run_count == 1) throw std::runtime_error("injected failure");
    });
    EXPECT_TRUE(wait_until([&] { return run_count > 2; }));
}

TEST(local_room, suspends_when_unused_and_skips_missed_ticks) {
    common::manual_clock clock;
    api::local_backend server(create_points_simulation, 1, {});
    const auto main = server.registry.find("main");
    // Returns the tick after all timers that were due by then have fired.
    const auto advance_and_get_tick = [&](common::clock::duration duration) {
        run_on_loop(main->get_tick_loop(), [] {});
        clock.advance(duration);
        std::promise<void> done;
        main->get_tick_loop().post_at(common::clock::now(), [&] { done.set_value(); });
        done.get_future().get();
        return main->get_snapshot()->status.tick;
    };
    {
        const local_room::usage_guard stream(main, local_room::usage_type::stream);
        EXPECT_EQ(advance_and_get_tick(17ms), 1);
        EXPECT_EQ(advance_and_get_tick(17ms), 2);
    }
    EXPECT_EQ(advance_and_get_tick(1h), 2);
    main->record_activity();
    EXPECT_EQ(advance_and_get_tick(17ms), 3);
    EXPECT_EQ(advance_and_get_tick(server.limits.suspend_delay), 3);
}

TEST(local_room, expires_after_its_idle_timeout_even_if_no_client_connected) {
    common::manual_clock clock;
    api::local_backend server(create_points_simulation, 1, {},
                              {.guest_room = {.max_rooms = 2, .max_items = 1000, .idle_timeout = 10min}});
    const auto wait_for_expiry = [&](const std::string& id) {
        const auto start = common::clock::now();
        EXPECT_TRUE(wait_until([&] {
            clock.advance(10s);
            return !server.registry.find(id);
        }));
        EXPECT_GE(common::clock::now() - start, 10min);
    };
    auto used_room = create_room(server, true);
    std::optional<local_room::usage_guard> connection_guard(std::in_place, used_room,
                                                            local_room::usage_type::connection);
    wait_for_expiry(std::string(create_room(server, true)->get_id()));
    EXPECT_TRUE(server.registry.find(used_room->get_id()));
    EXPECT_TRUE(create_room(server, true)) << "the expired room no longer counts toward max_rooms";
    connection_guard.reset();
    wait_for_expiry(used_room->get_id());
    EXPECT_TRUE(server.registry.find("main"));
}

TEST(room_registry, limits_guest_rooms_and_controller_rooms_separately) {
    api::local_backend server(create_points_simulation, 1, {},
                              {.full_room = {.max_rooms = 1, .max_items = 1000, .idle_timeout = 1h}});
    create_room(server, false);
    EXPECT_THROW(create_room(server, false), common::request_error);
    EXPECT_TRUE(create_room(server, true));
}

TEST(share_link, uses_an_address_that_other_devices_can_reach) {
    const auto format_link = [](bool is_in_container, const char* page_url) {
        const api::server_address_info server{*common::server_url::parse("http://localhost:8080"), is_in_container,
                                              [] { return "192.0.2.7"; }};
        const auto result = api::create_share_link(auth::access_policy({.is_bound_to_loopback = false}), server,
                                                   common::server_url::parse(page_url), "", "");
        return result["reach"].get<std::string>() + ' ' + result["url"].get<std::string>();
    };
    EXPECT_EQ(format_link(false, "http://localhost:8080/"), "network http://192.0.2.7:8080/");
    EXPECT_EQ(format_link(true, "http://localhost:9000/"), "container http://localhost:9000/");
    EXPECT_EQ(format_link(true, "http://192.0.2.8:9000/#token=secret"), "network http://192.0.2.8:9000/");
}

}  // namespace local_room_test
