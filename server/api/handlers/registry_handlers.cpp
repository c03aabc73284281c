// The calls that create, list and delete rooms.
#include <format>

#include "api/handlers.hpp"
#include "scenes/registry.hpp"

namespace quadscope::api {
namespace {

using protocol::param_reader;
using protocol::to_text;

json describe_guest_limits(const resources::server_limits& server_limits) {
    const auto idle_timeout = std::chrono::duration_cast<std::chrono::seconds>(server_limits.guest_room.idle_timeout);
    return {{"upload_bytes", server_limits.watcher.max_upload_bytes},
            {"items", server_limits.guest_room.max_items},
            {"lifetime_s", idle_timeout.count()}};
}

/// Continues `original` with `changes`. Stores in `lowered` the parameters that it had to lower to `quota`.
rooms::simulation fork_simulation(const rooms::room_snapshot& original, const json& changes, bool is_for_watcher,
                                  const scenes::scene_quota& quota, std::vector<std::string>& lowered) {
    auto forked = original.state->fork(quota, is_for_watcher);
    auto settings = original.settings->apply_user_changes(changes, {});
    lowered = settings.descriptor->parameters.clamp_to_limits(settings.params, quota);
    return {{std::move(settings), std::move(forked)}, quota, original.status};
}

task<std::string> create_room(client_context& client, protocol::request& call) {
    const param_reader params(call.params);
    const bool is_copy = params.get_flag("copy");
    if (is_copy && params.has("scene")) params.reject("scene", "left out of a copy");
    const auto& descriptor = params.has("scene") ? scenes::read_scene(params) : scenes::list_scenes().front();
    const auto changes = call.params.value("params", json::object());
    std::vector<std::string> lowered;
    const auto create_simulation = [&](const scenes::scene_quota& quota) {
        if (!is_copy) return rooms::simulation(rooms::create_scene(descriptor, changes, quota), quota);
        return fork_simulation(*client.local_room->get_readable_snapshot(client.get_level()), changes,
                               !client.has_access(auth::access_level::control_room), quota, lowered);
    };

    const rooms::room_owner owner{!client.has_access(auth::access_level::control_main),
                                  client.rate_limiters.client_address};
    auto& registry = *client.server.room_registry;
    auto& loop = registry.select_loop_for_new_room(owner.is_guest);
    const auto created = co_await common::run_on(
        loop, [&] { return registry.create(create_simulation, call.params.value("name", ""), owner, loop); });
    json result{{"room", created->get_id()},
                {"token", created->get_credentials().control_token},
                {"params", created->get_snapshot()->settings->params},
                {"lowered", lowered}};
    if (owner.is_guest) result["limits"] = describe_guest_limits(client.server.limits);
    co_return to_text(result);
}

task<std::string> list_rooms(client_context& client, protocol::request& /*call*/) {
    return common::run_on(client.select_worker(), [&registry = *client.server.room_registry] {
        auto rooms = json::array();
        for (const auto& [instance, name, owner, budget] : registry.list_rooms()) {
            rooms.push_back({{"room", instance->get_id()},
                             {"name", name},
                             {"scene", instance->get_snapshot()->get_descriptor().name},
                             {"viewers", instance->count_viewers()},
                             {"is_guest", owner.is_guest},
                             {"memory_bytes", instance->get_memory_bytes()}});
        }
        return to_text({{"rooms", std::move(rooms)}});
    });
}

task<std::string> delete_room(client_context& client, protocol::request& call) {
    const param_reader params(call.params);
    const auto& id = params.get_string("room");
    if (id != client.local_room->get_id()) {
        common::throw_if_error(client.check_access(auth::access_level::control_main, "room.delete of another room"));
    }
    if (id == rooms::main_room_id) params.reject("room", "the id of a room other than main");
    // On a worker, since freeing a large room takes long.
    const bool is_removed =
        co_await common::run_on(client.select_worker(), [&] { return client.server.room_registry->remove(id); });
    if (!is_removed) params.reject("room", "the id of an existing room");
    co_return "{}";
}

}  // namespace

std::vector<method_handler> list_registry_handlers() {
    using enum auth::access_level;
    return {
        {.method = "room.create", .required_level = watch, .handle = create_room, .creates_room = true},
        {"room.list", control_main, list_rooms},
        {"room.delete", control_room, delete_room},
    };
}

}  // namespace quadscope::api
