// A watcher's session: its order, backpressure and rates. The rates are exact, since the clock stands still.
#include "api/session.hpp"

#include <gtest/gtest.h>

#include "protocol/rpc/text_format.hpp"
#include "support/backend.hpp"

namespace session_test {

using namespace quadscope;
using namespace quadscope::rooms;
using namespace std::chrono_literals;
using support::run_on_loop;
using support::wait_until;

const auto create_points_simulation = support::make_simulation_factory("points");

/// A watcher's session, with the test as its transport.
class watcher_client {
public:
    explicit watcher_client(api::local_backend& server) : server_(server) {
        run_on_loop(loop_, [&] {
            session_ = std::make_shared<api::session>(
                server, loop_,
                std::make_shared<const auth_context>(server.registry.find("main"), auth::access_level::watch),
                rate_limiters_, [] {});
        });
    }
    ~watcher_client() {
        server_.stop();
        run_on_loop(loop_, [&] { session_.reset(); });
    }

    void send(const std::string& text) {
        run_on_loop(loop_, [&] { session_->receive(text); });
    }
    api::outgoing_message receive_message() {
        api::outgoing_message message;
        EXPECT_TRUE(wait_until([&] {
            message = run_on_loop(loop_, [&] { return session_->take_message(); });
            return message.frame || (message.text && message.text->find("room.changed") == std::string::npos);
        }));
        return message;
    }
    json call(const std::string& text) {
        send(text);
        return json::parse(*receive_message().text);
    }
    /// Returns how many of `count` calls in one batch succeed.
    std::ptrdiff_t count_accepted_calls(std::size_t count, std::string_view method,
                                        const json& params = json::object()) {
        const auto replies = call(
            '[' + protocol::join_values(std::views::repeat(protocol::format_request(1, method, params), count), ",") +
            ']');
        return std::count_if(replies.begin(), replies.end(),
                             [](const json& reply) { return reply.contains("result"); });
    }
    /// Does the transport's periodic check, and returns a frame if one can be sent.
    std::optional<streaming::frame_message> poll_frame() {
        return run_on_loop(loop_, [&] {
            session_->check_timeouts(common::clock::now());
            return session_->take_message().frame;
        });
    }
    bool accepts_input() {
        return run_on_loop(loop_, [&] { return session_->accepts_input(common::clock::now()); });
    }

private:
    api::backend& server_;
    common::event_loop loop_{"test"};
    api::client_rate_limiters rate_limiters_;
    std::shared_ptr<api::session> session_;
};

const std::string snapshot_call = protocol::format_request(1, "snapshot.get", json::object());

TEST(session, sends_a_reply_before_a_pending_frame) {
    api::local_backend server(create_points_simulation, 1, {});
    watcher_client viewer(server);
    viewer.send(protocol::format_request(1, "stream.start", {{"width", 100}, {"height", 100}}));
    EXPECT_TRUE(wait_until([&] { return server.metrics.frames_dropped.Value() > 0; }));
    viewer.send(protocol::format_request(2, "stats.get", json::object()));
    EXPECT_TRUE(viewer.receive_message().text);
    EXPECT_TRUE(viewer.receive_message().text);
    EXPECT_TRUE(viewer.receive_message().frame);
}

TEST(session, stops_calls_and_input_while_its_replies_are_unread) {
    api::local_backend server(create_points_simulation, 1, {},
                              {.max_queued_messages = 4, .max_unsent_reply_bytes = 100});
    watcher_client viewer(server);
    for (int call = 0; call < 5; ++call) viewer.send(protocol::format_request(call, "room.describe", json::object()));
    EXPECT_FALSE(viewer.accepts_input());
    EXPECT_EQ(server.metrics.calls.Value(), 1);
    for (int call = 0; call < 5; ++call) EXPECT_EQ(json::parse(*viewer.receive_message().text)["id"], call);
    EXPECT_TRUE(viewer.accepts_input());
}

TEST(session, rejects_large_responses_above_max_buffered_reply_bytes) {
    api::local_backend server(create_points_simulation, 1, {}, {.max_buffered_reply_bytes = 1000});
    watcher_client viewer(server);
    const auto call_and_receive = [&](const std::string& text) {
        viewer.send(text);
        return viewer.receive_message().text;
    };
    auto unsent = call_and_receive(snapshot_call);
    EXPECT_EQ(json::parse(*call_and_receive(snapshot_call))["error"]["code"], -32002);
    unsent.reset();
    const auto batch = json::parse(*call_and_receive('[' + snapshot_call + ',' + snapshot_call + ']'));
    EXPECT_TRUE(batch[0].contains("result"));
    EXPECT_EQ(batch[1]["error"]["code"], -32002);
}

TEST(session, limits_calls_except_acks_and_view_changes) {
    common::manual_clock clock;
    api::local_backend server(create_points_simulation, 1, {});
    watcher_client viewer(server);
    EXPECT_EQ(viewer.count_accepted_calls(1000, "stream.stop"), 200);
    EXPECT_EQ(viewer.call(snapshot_call)["error"]["message"],
              "too many calls: without control the limit is 200 a second");
    EXPECT_EQ(viewer.count_accepted_calls(1000, "view.set"), 1000);
    clock.advance(500ms);
    EXPECT_EQ(viewer.count_accepted_calls(1000, "stream.stop"), 100);
}

TEST(session, limits_the_rate_of_new_rooms) {
    common::manual_clock clock;
    resources::server_limits limits;
    limits.guest_rooms_cpu_share = 1;
    api::local_backend server(create_points_simulation, 1, {}, limits);
    watcher_client viewer(server);
    EXPECT_EQ(viewer.count_accepted_calls(40, "room.create"), 10);
    clock.advance(300ms);
    EXPECT_EQ(viewer.count_accepted_calls(40, "room.create"), 3);
}

TEST(session, limits_the_rate_of_reply_bytes) {
    common::manual_clock clock;
    resources::server_limits limits;
    limits.watcher.reply_byte_rate = 1000;
    api::local_backend server(create_points_simulation, 1, {}, limits);
    watcher_client viewer(server);
    EXPECT_EQ(viewer.count_accepted_calls(2, "snapshot.get"), 1);
    EXPECT_EQ(viewer.count_accepted_calls(1, "stats.get"), 1) << "a small result is not limited";
    clock.advance(1min);
    EXPECT_EQ(viewer.count_accepted_calls(2, "snapshot.get"), 1);
}

/// A viewer of a room with 10,000 points, on a manual clock.
class frame_pacing : public testing::Test {
protected:
    frame_pacing() { viewer_.call(protocol::format_request(1, "stream.start", {{"width", 1000}, {"height", 1000}})); }

    streaming::frame_message advance_to_next_frame() {
        std::optional<streaming::frame_message> frame;
        EXPECT_TRUE(wait_until([&] {
            clock_.advance(20ms);
            return (frame = viewer_.poll_frame()).has_value();
        }));
        return frame.value();
    }
    void acknowledge_frame(std::uint32_t number) {
        viewer_.send(protocol::format_notification("stream.ack", json{{"frame", number}}.dump()));
    }

    common::manual_clock clock_;
    api::local_backend server_{support::make_simulation_factory("points", {{"count", 10'000}}), 1, {}};
    watcher_client viewer_{server_};
};

TEST_F(frame_pacing, sends_a_viewer_that_stops_acknowledging_two_frames_in_two_seconds) {
    const auto start = common::clock::now();
    advance_to_next_frame();
    EXPECT_NE(advance_to_next_frame().header.flags & protocol::frame_header::ack_requested_flag, 0);
    for (int frame = 0; frame < 3; ++frame) advance_to_next_frame();
    EXPECT_GE(common::clock::now() - start, 4s);
    EXPECT_GT(server_.metrics.frames_dropped.Value(), 0);
}

TEST_F(frame_pacing, lowers_the_detail_for_a_slow_viewer_except_while_paused) {
    auto frame = advance_to_next_frame();
    const auto full_bytes = frame.encoded->body.size();
    const auto render_slowly = [&] {
        clock_.advance(300ms);
        acknowledge_frame(frame.header.number);
        frame = advance_to_next_frame();
    };
    EXPECT_TRUE(wait_until([&] {
        // The viewer is slow only if it misses most frames.
        const double dropped_count = server_.metrics.frames_dropped.Value();
        wait_until([&] { return clock_.advance(20ms), server_.metrics.frames_dropped.Value() >= dropped_count + 3; });
        render_slowly();
        return frame.encoded->body.size() < full_bytes / 3;
    }));
    support::apply_command(server_, *server_.registry.find("main"), commands::pause());
    EXPECT_TRUE(wait_until([&] {
        render_slowly();
        return frame.encoded->is_paused && frame.encoded->body.size() > full_bytes / 2;
    }));
}

}  // namespace session_test
