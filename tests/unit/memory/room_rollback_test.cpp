// Fails each allocation of each kind of change, one at a time. The room must then be unchanged, and keep working.
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <format>
#include <semaphore>

#include "allocation_tracker.hpp"
#include "api/local_backend.hpp"
#include "api/session.hpp"
#include "common/internal_error.hpp"
#include "support/backend.hpp"
#include "support/scene_state.hpp"

namespace room_rollback_test {

using namespace quadscope;
using namespace quadscope::rooms;
using allocation_tracker::failure_mode;
using support::run_on_loop;

/// A paused room that has ticked, and a controller's session on it.
class test_room {
public:
    explicit test_room(const std::string& setup_message) {
        spdlog::set_level(spdlog::level::off);
        run_on_loop(loop_, [&] {
            session_ = std::make_shared<api::session>(server_, loop_, authorization_, rate_limiters_, [this] {
                if (session_->is_idle() && !std::exchange(is_idle_, true)) reply_ready_.release();
            });
        });
        restore(setup_message);
    }
    ~test_room() {
        server_.stop();
        run_on_loop(loop_, [&] { session_.reset(); });
    }

    void restore(const std::string& setup_message) {
        for (const auto& reply : send(setup_message)) ASSERT_TRUE(reply.contains("result")) << reply;
    }

    /// Returns the one reply to `message`. `before_send` and `after_reply` enclose all of the server's work.
    json send(
        const std::string& message, const std::function<void()>& before_send = [] {},
        const std::function<void()>& after_reply = [] {}) {
        loop_.post([&] {
            is_idle_ = false;
            before_send();
            session_->receive(message);
        });
        EXPECT_TRUE(reply_ready_.try_acquire_for(std::chrono::seconds(60))) << "no reply";
        after_reply();
        std::vector<json> replies;
        run_on_loop(loop_, [&] {
            while (const auto output = session_->take_message()) {
                if (auto value = json::parse(*output.text); !value.contains("method"))
                    replies.push_back(std::move(value));
            }
        });
        EXPECT_EQ(replies.size(), 1);
        return replies.at(0);
    }

    /// Uploads a file, and returns the status.
    unsigned upload(const std::string& body, const std::function<void()>& before_send) {
        const api::client_context client(server_, loop_, authorization_, rate_limiters_);
        api::transfer_request request{.name = "data", .params = {{"format", "csv"}}, .body = body};
        before_send();
        return support::run_task(loop_, run_transfer(client, std::move(request))).status;
    }

    /// Runs a change on the room's thread, with a failure scheduled from its preparation up to its publication. Returns
    /// whether the failure happened, and whether the change threw.
    std::pair<bool, bool> apply_failing_change(const command& change, std::int64_t allocation_count) {
        bool has_failed = false, has_thrown = false;
        run_on_loop(room_->get_tick_loop(), [&] {
            const auto cancel_failure = [&](const room_snapshot& /*snapshot*/, const json& /*members*/) {
                has_failed = allocation_tracker::cancel_failure();
                return json();
            };
            resources::memory_reservation memory(server_.memory);
            auto copy = change;
            try {
                allocation_tracker::schedule_failure(allocation_count, failure_mode::always_throw);
                room_->commit(room_->prepare(std::move(copy), memory), cancel_failure);
            } catch (const std::bad_alloc&) {
                has_failed = allocation_tracker::cancel_failure();
                has_thrown = true;
            }
        });
        return {has_failed, has_thrown};
    }

    std::string read_state() const { return support::serialize_room(*room_); }

    /// Recomputes the snapshot from the live scene, which exposes any state that a failed change left in it.
    std::string read_live_state() {
        support::apply_command(server_, *room_, commands::pause());
        return read_state();
    }

private:
    api::local_backend server_{support::make_simulation_factory("points", {{"count", 0}}), 1, {}};
    const std::shared_ptr<local_room> room_ = server_.registry.find("main");
    const std::shared_ptr<const auth_context> authorization_ =
        std::make_shared<const auth_context>(room_, auth::access_level::control_main);
    common::event_loop loop_{"test"};
    api::client_rate_limiters rate_limiters_;
    std::shared_ptr<api::session> session_;
    bool is_idle_ = true;
    std::binary_semaphore reply_ready_{0};
};

struct change_case {
    std::string name;
    std::string setup_method;
    json setup_params;
    std::string method;
    json params;

    std::string get_setup_message() const {
        const auto reset_scene = protocol::format_request(1, "scene.set", {{"scene", "data"}, {"discard", true}});
        return std::format("[{},{},{},{}]", protocol::format_request(0, "sim.pause", json::object()), reset_scene,
                           protocol::format_request(2, setup_method, setup_params),
                           protocol::format_request(3, "sim.step", {{"ticks", 3}}));
    }
};

json select_scene(std::string_view name, const json& params) {
    return {{"scene", name}, {"params", params}, {"discard", true}};
}

std::vector<change_case> list_cases() {
    const json points = select_scene("points", {{"count", 30}}), boxes = select_scene("boxes", {{"count", 30}}),
               terrain = select_scene("terrain", {{"size", 17}});
    const json live_points = json::parse(R"({"items":[{"id":"a","x":1,"y":2},{"id":2,"x":3,"y":1}]})"),
               live_boxes = json::parse(R"({"items":[{"id":"a","box":[0,0,9,9]},{"id":"new","box":[1,1,2,2]}]})");
    return {
        {"points_count", "scene.set", points, "params.set", {{"count", 60}, {"seed", 3}}},
        {"points_index", "scene.set", points, "params.set", {{"index", "grid"}}},
        {"boxes_count", "scene.set", boxes, "params.set", {{"count", 60}}},
        {"terrain_size", "scene.set", terrain, "params.set", {{"size", 33}}},
        {"scene_to_points", "items.set", live_points, "scene.set", points},
        {"scene_to_boxes", "items.set", live_points, "scene.set", boxes},
        {"scene_to_terrain", "items.set", live_points, "scene.set", terrain},
        {"points_step", "scene.set", points, "sim.step", json::object()},
        {"boxes_step", "scene.set", boxes, "sim.step", json::object()},
        {"reset", "scene.set", boxes, "sim.reset", json::object()},
        {"query", "scene.set", points, "query.set", {{"box", {0, 0, 1, 1}}}},
        {"camera", "scene.set", terrain, "camera.set", {{"position", {0, 9, 0}}, {"target", {8, 0, 8}}}},
        {"items_set", "scene.set", points, "items.set", live_boxes},
        {"items_update", "items.set", live_points, "items.update", live_boxes},
        {"items_remove", "items.set", live_boxes, "items.remove", {{"ids", {"a"}}}},
    };
}

/// Calls `try_change(room, allocation_count)` for each allocation. It returns whether the failure occurred, and whether
/// the change was rejected.
void fail_each_allocation(const change_case& change,
                          const std::function<std::pair<bool, bool>(test_room&, std::int64_t)>& try_change) {
    test_room room(change.get_setup_message());
    const auto state_before = room.read_state();
    ASSERT_EQ(try_change(room, std::numeric_limits<std::int64_t>::max()), std::pair(false, false));
    const auto state_after = room.read_state();
    ASSERT_NE(state_after, state_before);
    room.restore(change.get_setup_message());

    int rejection_count = 0;
    for (std::int64_t allocation_count = 0;; ++allocation_count) {
        const auto [has_failed, is_rejected] = try_change(room, allocation_count);
        ASSERT_EQ(room.read_state(), is_rejected ? state_before : state_after) << allocation_count;
        ASSERT_EQ(room.read_live_state(), is_rejected ? state_before : state_after) << allocation_count;
        if (!has_failed) break;
        rejection_count += is_rejected ? 1 : 0;
        if (!is_rejected) room.restore(change.get_setup_message());
    }
    EXPECT_GT(rejection_count, 0);
}

class allocation_failure : public testing::TestWithParam<change_case> {};

TEST_P(allocation_failure, in_a_change_leaves_the_room_unchanged) {
    fail_each_allocation(GetParam(), [](test_room& room, std::int64_t allocation_count) {
        return room.apply_failing_change(read_command(GetParam().method, GetParam().params), allocation_count);
    });
}

TEST_P(allocation_failure, in_a_call_gives_one_reply_that_matches_the_room_state) {
    const auto message = protocol::format_request(7, GetParam().method, GetParam().params);
    fail_each_allocation(GetParam(), [&](test_room& room, std::int64_t allocation_count) {
        bool has_failed = false;
        const auto errors_before = common::get_internal_error_count();
        const auto reply = room.send(
            message, [&] { allocation_tracker::schedule_failure(allocation_count, failure_mode::use_reserve); },
            [&] { has_failed = allocation_tracker::cancel_failure(); });
        const bool is_rejected = reply.contains("error");
        EXPECT_EQ(reply["id"], 7);
        EXPECT_EQ(reply.value("/error/code"_json_pointer, -32603), -32603) << reply;
        EXPECT_EQ(common::get_internal_error_count() - errors_before, is_rejected ? 1U : 0U);
        return std::pair(has_failed, is_rejected);
    });
}

INSTANTIATE_TEST_SUITE_P(change, allocation_failure, testing::ValuesIn(list_cases()),
                         [](const auto& case_info) { return case_info.param.name; });

TEST(allocation_failure_in_upload, leaves_the_room_unchanged) {
    const change_case change{.setup_method = "scene.set", .setup_params = select_scene("points", {{"count", 30}})};
    fail_each_allocation(change, [](test_room& room, std::int64_t allocation_count) {
        const auto status = room.upload("id,x,y\na,1,2\nb,3,4\n", [&] {
            allocation_tracker::schedule_failure(allocation_count, failure_mode::use_reserve);
        });
        const bool has_failed = allocation_tracker::cancel_failure();
        EXPECT_TRUE(status == 200 || status == 500) << status;
        return std::pair(has_failed, status != 200);
    });
}

}  // namespace room_rollback_test
