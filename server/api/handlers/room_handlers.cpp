// The calls that describe a room and give access to it.

#include <format>

#include "api/handlers.hpp"

namespace quadscope::api {
namespace {

using protocol::param_reader;
using protocol::to_text;

constexpr std::size_t max_page_url_bytes = 500;

task<std::string> describe_room(client_context& client, protocol::request& /*call*/) {
    co_return to_text(client.local_room->describe(*client.local_room->get_readable_snapshot(client.get_level()),
                                                  client.has_access(auth::access_level::control_room)));
}

task<std::string> share_room(client_context& client, protocol::request& call) {
    const param_reader params(call.params);
    std::optional<common::server_url> page_url;
    if (params.has("page_url")) {
        const auto& text = params.get_string("page_url");
        // The query and the fragment are replaced anyway, and browsers leave characters in them that are invalid in a
        // URL.
        const auto base = std::string_view(text).substr(0, text.find_first_of("?#"));
        if (base.size() <= max_page_url_bytes) page_url = common::server_url::parse(base);
        if (!page_url) {
            params.reject("page_url", std::format("an http or https URL of at most {} bytes", max_page_url_bytes));
        }
    }
    const auto world = client.room->get_world_info();
    common::throw_if_error(auth::check_read_access(client.get_level(), world.shows_user_data));
    const auto id = client.room->get_id() == rooms::main_room_id ? std::string() : client.room->get_id();
    co_return co_await common::run_on(client.select_worker(), [&] {
        return to_text(
            create_share_link(client.server.access, client.server.address_info, page_url, id, world.link_token));
    });
}

task<std::string> unlock_control(client_context& client, protocol::request& call) {
    const param_reader params(call.params);
    const auto level =
        client.server.access.get_access_level(params.get_string("token"), client.local_room->get_credentials());
    if (level == auth::access_level::none && !client.has_access(auth::access_level::control_main)) {
        throw common::request_error(common::error_kind::unauthorized, "the token is not valid for this room");
    }
    client.upgrade_access(std::make_shared<const rooms::auth_context>(client.local_room, level));
    co_return to_text({{"can_control", client.has_access(auth::access_level::control_room)}});
}

}  // namespace

std::vector<method_handler> list_room_handlers() {
    using enum auth::access_level;
    return {
        {"room.describe", watch, describe_room},
        {.method = "room.share", .required_level = watch, .handle = share_room, .runs_on_edge = true},
        {"control.unlock", none, unlock_control},
    };
}

}  // namespace quadscope::api
