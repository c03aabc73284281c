// Each line of the input is a WebSocket message from the controller of a new guest room.
#include "api/session.hpp"
#include "checks.hpp"
#include "input.hpp"
#include "protocol/frames/any_frame.hpp"
#include "test_server.hpp"

namespace quadscope::fuzz {
namespace {

void check_output(api::session& session) {
    while (const auto message = session.take_message()) {
        if (message.text) check_reply(*message.text);
        if (message.frame) protocol::decode_body(message.frame->encoded->scene, message.frame->encoded->body);
    }
}

void run_calls(std::string_view input) {
    auto& server = get_test_server();
    // With the room on the session's thread, a frame is encoded before the next message is received.
    auto& loop = get_session_loop();
    const auto room = std::make_shared<rooms::local_room>(
        "guest", auth::room_credentials{"room", "watch"}, create_small_simulation(),
        rooms::room_threads{loop, loop, loop, loop}, server.memory, server.limits, server.metrics);
    api::client_rate_limiters rate_limiters;
    std::shared_ptr<api::session> session;
    run_until(loop, [&] {
        const auto authorization = std::make_shared<const rooms::auth_context>(room, auth::access_level::control_room);
        session = std::make_shared<api::session>(server, loop, authorization, rate_limiters, [] {});
        return true;
    });
    run_until(loop, [&] {
        check_output(*session);
        while (session->is_idle() && !input.empty()) session->receive(take_until(input, '\n'));
        return session->is_idle();
    });
    run_until(loop, [&] {
        session->check_timeouts(common::clock::now());
        check_output(*session);
        session.reset();
        return true;
    });
    const auto snapshot = room->get_snapshot();
    check_state(snapshot->get_descriptor(), *snapshot->state);

    // Rocks and terrain take seconds to generate, but are cached while a reference to them exists.
    static std::map<const scenes::scene_descriptor*, std::shared_ptr<const rooms::room_snapshot>> retained_snapshots;
    if (snapshot->settings->params == snapshot->get_descriptor().parameters.get_defaults())
        retained_snapshots[snapshot->settings->descriptor] = snapshot;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    run_calls(as_text(data, size));
    return 0;
}

}  // namespace quadscope::fuzz
