#include "relay/transport/messages.hpp"

#include <algorithm>

#include "protocol/frames/points_frame.hpp"
#include "protocol/rpc/param_reader.hpp"
#include "queries/shape_json.hpp"

namespace quadscope::relay {

std::string_view get_relay_version() {
    // Increment the number after "relay." with each incompatible change of the relay format.
    return QUADSCOPE_VERSION "+relay.2";
}

subjects::subjects(const std::string& name)
    : origin_prefix("quadscope." + name + ".origin."),
      edge_prefix("quadscope." + name + ".edge."),
      channel_subject(origin_prefix + "link"),
      claim_subject(origin_prefix + "claim") {
    const auto is_allowed = [](unsigned char character) {
        return std::isalnum(character) || character == '-' || character == '_';
    };
    if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, is_allowed)) {
        throw std::invalid_argument("--name must be 1 to 64 ASCII letters, digits, - and _, got " +
                                    protocol::quote(name));
    }
}

outgoing_message make_message(json head, std::shared_ptr<const std::string> text) {
    const auto body = text ? std::string_view(*text) : std::string_view();
    return {std::move(head), body, std::move(text)};
}

json encode_view_key(const scenes::view_key& key) {
    json value{{"tile_level", key.area.tile_level}, {"x", key.area.x},       {"y", key.area.y},
               {"columns", key.area.columns},       {"rows", key.area.rows}, {"point_level", key.point_level},
               {"lod_level", key.lod_level}};
    if (key.own_query) value["query"] = queries::shape_to_json(*key.own_query);
    return value;
}

scenes::view_key decode_view_key(const json& value) {
    constexpr std::int64_t min_tile_level = 4, min_levels_within_tile = 4, max_tiles = protocol::max_tiles_across;
    const protocol::param_reader reader(value);
    const auto level =
        reader.get_integer("tile_level", min_tile_level, protocol::max_level - protocol::max_levels_within_tile);
    const auto read_range = [&](std::string_view start, std::string_view size) {
        const auto tile_count = std::int64_t{1} << level, first = reader.get_integer(start, 0, tile_count - 1);
        return std::pair<std::uint64_t, std::uint64_t>(
            first, reader.get_integer(size, 1, std::min(max_tiles, tile_count - first)));
    };
    scenes::view_key key{.area = {.tile_level = static_cast<unsigned>(level)},
                         .point_level = static_cast<unsigned>(reader.get_integer(
                             "point_level", level + min_levels_within_tile, level + protocol::max_levels_within_tile)),
                         .lod_level = static_cast<unsigned>(reader.get_integer("lod_level", 0, scenes::max_lod_level))};
    std::tie(key.area.x, key.area.columns) = read_range("x", "columns");
    std::tie(key.area.y, key.area.rows) = read_range("y", "rows");
    if (reader.has("query")) key.own_query = queries::read_query_shape(reader, "query");
    return key;
}

json encode_world_info(const rooms::world_info& info) {
    return {{"world", queries::shape_to_json(info.world)},
            {"geographic", info.is_geographic},
            {"user_data", info.shows_user_data},
            {"link_token", info.link_token}};
}

namespace {

box<double> decode_world(const json& value) {
    const auto world = queries::read_box(protocol::param_reader(value), "world");
    // Compares halved bounds, because views divide by the half extent, which underflows to zero for the smallest
    // subnormals.
    if (world.x0 / 2 >= world.x1 / 2 || world.y0 / 2 >= world.y1 / 2)
        throw channel_error("world must have a positive width and height");
    return world;
}

/// Validates a string that is copied into an HTTP header.
std::string decode_header_value(const json& value) {
    auto text = value.get<std::string>();
    if (text.size() > 1024 || std::ranges::any_of(text, [](unsigned char character) { return character < ' '; })) {
        throw channel_error("an HTTP header value must have at most 1024 bytes and no control character");
    }
    return text;
}

}  // namespace

rooms::world_info decode_world_info(const json& value) {
    return {decode_world(value), value.at("geographic"), value.at("user_data"),
            decode_header_value(value.at("link_token"))};
}

outgoing_message encode_frame_message(const std::shared_ptr<const rooms::encoded_frame>& frame) {
    return {{{"scene", frame->scene},
             {"time_ms", frame->time_ms},
             {"paused", frame->is_paused},
             {"user_data", frame->shows_user_data},
             {"world", queries::shape_to_json(frame->world)}},
            {reinterpret_cast<const char*>(frame->body.data()), frame->body.size()},
            frame};
}

std::shared_ptr<const rooms::encoded_frame> decode_frame_message(const message& received) {
    const auto scene =
        static_cast<protocol::scene_id>(protocol::param_reader(received.head).get_integer("scene", 0, 255));
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(received.body.data());
    return std::make_shared<const rooms::encoded_frame>(rooms::encoded_frame{scene,
                                                                             received.head.at("time_ms"),
                                                                             received.head.at("paused"),
                                                                             decode_world(received.head),
                                                                             {bytes, bytes + received.body.size()},
                                                                             received.head.at("user_data")});
}

outgoing_message encode_notification(const rooms::room_notification& notification) {
    return make_message(
        {{"watchers_bytes", notification.for_watchers.size()}, {"user_data", notification.shows_user_data}},
        std::make_shared<const std::string>(notification.for_watchers + notification.for_controllers));
}

std::shared_ptr<const rooms::room_notification> decode_notification(const message& received) {
    const auto watcher_byte_count =
        static_cast<std::size_t>(protocol::param_reader(received.head).get_integer("watchers_bytes", 0));
    return std::make_shared<const rooms::room_notification>(
        rooms::room_notification{received.body.substr(0, watcher_byte_count), received.body.substr(watcher_byte_count),
                                 received.head.at("user_data")});
}

outgoing_message encode_stats(const std::shared_ptr<const rooms::stats_update>& update) {
    return {{{"user_data", update->shows_user_data}}, update->text, update};
}

std::shared_ptr<const rooms::stats_update> decode_stats(const message& received) {
    return std::make_shared<const rooms::stats_update>(received.body, received.head.at("user_data"));
}

outgoing_message encode_transfer_request(api::transfer_request request) {
    return make_message({{"op", "transfer"},
                         {"name", request.name},
                         {"query_params", request.params},
                         {"content_type", request.content_type},
                         {"if_none_match", request.if_none_match}},
                        std::make_shared<const std::string>(std::move(request.body)));
}

api::transfer_request decode_transfer_request(message received) {
    const auto& head = received.head;
    return {head.at("name"), head.at("query_params"), head.at("content_type"), head.at("if_none_match"),
            std::move(received.body)};
}

outgoing_message encode_transfer_reply(const api::transfer_reply& reply) {
    return make_message(
        {{"status", reply.status}, {"content_type", reply.file.content_type}, {"etag", reply.file.etag}},
        reply.file.bytes);
}

api::transfer_reply decode_transfer_reply(message received) {
    return {static_cast<unsigned>(protocol::param_reader(received.head).get_integer("status", 200, 599)),
            {decode_header_value(received.head.at("content_type")), decode_header_value(received.head.at("etag")),
             std::make_shared<const std::string>(std::move(received.body))}};
}

}  // namespace quadscope::relay
