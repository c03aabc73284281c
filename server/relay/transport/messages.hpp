// Encoding of the messages between an edge and its origin, as protocol/relay.md specifies it. Each decoder throws for
// an invalid message.
#pragma once

#include "api/file_transfer.hpp"
#include "relay/transport/broker.hpp"
#include "relay/transport/message_channel.hpp"
#include "rooms/room_interface.hpp"

namespace quadscope::relay {

/// Returns the program version with the relay format version. Origin and edge must have the same, since an edge serves
/// its own page for the origin's frames.
std::string_view get_relay_version();

/// The broker's subjects under one `--name`.
struct subjects {
    /// Throws std::invalid_argument.
    explicit subjects(const std::string& name);

    std::string origin_prefix, edge_prefix;  ///< Each ends in a dot.
    std::string channel_subject, claim_subject;
};

/// Indexed by `room_interface::usage_type`.
inline constexpr std::array<std::string_view, rooms::room_interface::usage_type_count> usage_field_names{
    "connections", "subscriptions", "streams"};

outgoing_message make_message(json head, std::shared_ptr<const std::string> text);

json encode_view_key(const scenes::view_key& key);
scenes::view_key decode_view_key(const json& value);

json encode_world_info(const rooms::world_info& info);
rooms::world_info decode_world_info(const json& value);

outgoing_message encode_frame_message(const std::shared_ptr<const rooms::encoded_frame>& frame);
std::shared_ptr<const rooms::encoded_frame> decode_frame_message(const message& received);

outgoing_message encode_notification(const rooms::room_notification& notification);
std::shared_ptr<const rooms::room_notification> decode_notification(const message& received);

outgoing_message encode_stats(const std::shared_ptr<const rooms::stats_update>& update);
std::shared_ptr<const rooms::stats_update> decode_stats(const message& received);

outgoing_message encode_transfer_request(api::transfer_request request);
api::transfer_request decode_transfer_request(message received);

outgoing_message encode_transfer_reply(const api::transfer_reply& reply);
api::transfer_reply decode_transfer_reply(message received);

}  // namespace quadscope::relay
