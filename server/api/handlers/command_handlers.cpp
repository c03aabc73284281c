// The calls that change a room. Each is one command.
#include "api/handlers.hpp"
#include "scenes/registry.hpp"

namespace quadscope::api {
namespace {

/// Adds the members that the new snapshot gives to a result.
using result_completer = void (*)(json& result, const rooms::local_room& room, const rooms::room_snapshot& snapshot);

void add_nothing(json& /*result*/, const rooms::local_room& /*room*/, const rooms::room_snapshot& /*snapshot*/) {}

template <result_completer CompleteResult = add_nothing>
task<std::string> apply_command(client_context& client, protocol::request& call) {
    auto change = rooms::read_command(call.method, call.params);
    // Freeing many items takes milliseconds, so it overlaps with the change.
    if (call.params.contains("items")) client.loop.post([params = std::move(call.params)] {});
    auto& room = *client.local_room;
    const auto make_result = [&](const rooms::room_snapshot& snapshot, json result) {
        result["tick"] = snapshot.status.tick;
        CompleteResult(result, room, snapshot);
        return result;
    };
    resources::memory_reservation memory(client.get_memory_budget());
    co_return co_await room.apply(std::move(change), client.select_worker(), memory, make_result);
}

void add_description(json& result, const rooms::local_room& room, const rooms::room_snapshot& snapshot) {
    result = room.describe(snapshot, /*can_control=*/true);
}

void add_params(json& result, const rooms::local_room& /*room*/, const rooms::room_snapshot& snapshot) {
    result["params"] = snapshot.settings->params;
}

void add_count(json& result, const rooms::local_room& /*room*/, const rooms::room_snapshot& snapshot) {
    result["count"] = snapshot.state->summary.item_count;
}

}  // namespace

std::vector<method_handler> list_command_handlers() {
    namespace commands = rooms::commands;
    constexpr auto control = auth::access_level::control_room;
    std::vector<method_handler> handlers{
        {commands::set_scene::method, control, apply_command<add_description>},
        {commands::set_params::method, control, apply_command<add_params>},
        {commands::pause::method, control, apply_command<>},
        {commands::resume::method, control, apply_command<>},
        {commands::reset::method, control, apply_command<>},
        {commands::step::method, control, apply_command<>},
        {commands::set_query::method, control, apply_command<>},
        {commands::set_items::method, control, apply_command<add_count>},
        {commands::update_items::method, control, apply_command<add_count>},
        {commands::remove_items::method, control, apply_command<add_count>},
    };
    for (const auto& descriptor : scenes::list_scenes()) {
        for (const auto method : descriptor.methods) handlers.push_back({method, control, apply_command<>});
    }
    return handlers;
}

}  // namespace quadscope::api
