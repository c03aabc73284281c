// An input that starts with `{` is JSON lines, each a message head with its body as the member `body`. They are passed
// to an origin and to the edge's decoders. Any other input is packets for a message channel.
#include <fuzzer/FuzzedDataProvider.h>

#include <set>

#include "checks.hpp"
#include "input.hpp"
#include "protocol/frames/any_frame.hpp"
#include "protocol/rpc/param_reader.hpp"
#include "relay/origin/edge_session.hpp"
#include "support/backend.hpp"
#include "test_server.hpp"

namespace quadscope::fuzz {
namespace {

using protocol::json;

/// Small enough that most messages are fragmented.
constexpr std::size_t packet_bytes = 256;

/// Most packets are in sequence and have small field values, since the first invalid packet closes the channel.
std::string generate_packet(FuzzedDataProvider& source, std::uint64_t number) {
    std::array<std::uint64_t, 5> header{number, 0};
    for (auto& field : std::span(header).subspan(2)) field = source.ConsumeIntegral<std::uint8_t>();
    if (const auto random_field_index = source.ConsumeIntegral<std::uint8_t>(); random_field_index < header.size()) {
        header[random_field_index] = source.ConsumeIntegral<std::uint64_t>();
    }
    const auto packet = std::string(reinterpret_cast<const char*>(header.data()), sizeof header) +
                        source.ConsumeRandomLengthString(packet_bytes);
    return source.ConsumeIntegral<std::uint8_t>() == 1 ? packet.substr(0, packet.size() / 2) : packet;
}

void fuzz_channel(FuzzedDataProvider source) {
    relay::message_channel echo(packet_bytes, 1024, [](std::string_view packet) {
        expect(packet.size() <= packet_bytes, "a packet must fit the broker's limit");
    });
    try {
        for (std::uint64_t number = 0; source.remaining_bytes() > 0; ++number) {
            const auto packet = generate_packet(source, number);
            relay::message_channel::is_first_packet(packet);
            if (auto completed = echo.receive(packet)) {
                echo.send(relay::make_message(completed->head, std::make_shared<const std::string>(completed->body)));
            }
            echo.send_heartbeat();
        }
    } catch (const relay::channel_error&) {
        return;
    }
}

std::vector<relay::message> parse_messages(std::string_view input) {
    std::vector<relay::message> messages;
    while (!input.empty()) {
        try {
            auto head = protocol::parse_message(take_until(input, '\n'), 16);
            if (!head.is_object()) continue;
            const auto body = head.value("body", json(""));
            head.erase("body");
            messages.push_back({std::move(head), body.is_string() ? body.get<std::string>() : protocol::to_text(body)});
        } catch (const common::request_error&) {
            continue;
        }
    }
    return messages;
}

/// A decoder may throw any exception, since that only closes the channel.
template <class Decode>
auto try_decode(const Decode& decode) -> std::optional<decltype(decode())> {
    try {
        return decode();
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

void fuzz_decoders(const relay::message& received, const rooms::room_snapshot& snapshot) {
    try_decode([&] { return relay::decode_notification(received); });
    try_decode([&] { return relay::decode_frame_message(received); });
    try_decode([&] { return relay::decode_stats(received); });
    try_decode([&] { return relay::decode_transfer_reply(received); });
    if (const auto info = try_decode([&] { return relay::decode_world_info(received.head.at("world_info")); })) {
        const auto key =
            scenes::make_view_key({.width = 99, .height = 9, .view = box<double>{0, 0, 1, 1}}, info->world, 0);
        expect(relay::decode_view_key(relay::encode_view_key(key)) == key,
               "the origin must accept the view key that an edge computes");
    }
    if (const auto key = try_decode([&] { return relay::decode_view_key(received.head.at("key")); })) {
        expect(relay::decode_view_key(relay::encode_view_key(*key)) == *key, "a view key must round-trip through JSON");
        protocol::decode_body(snapshot.get_descriptor().id, snapshot.state->encode_frame(*key, snapshot.status));
    }
}

/// An edge's channel, connected to an edge_session of an origin. Used only on the event loop's thread.
class connected_edge {
public:
    explicit connected_edge(common::event_loop& loop)
        : edge_(packet_bytes, 64 * resources::mebibyte, [this](auto packet) { to_origin_.emplace_back(packet); }),
          origin_(std::make_shared<relay::edge_session>(get_test_server(), loop, packet_bytes,
                                                        [this](auto packet) { to_edge_.emplace_back(packet); })) {}

    void send(const relay::message& request) {
        const auto op = request.head.value("op", json());
        // Read `id` as the origin does, which clamps large values. An invalid `id` closes the channel.
        const auto id =
            try_decode([&] { return protocol::param_reader(request.head).get_integer("id", 1); }).value_or(0);
        if (op == "call" || op == "transfer") pending_ids_.insert(id);
        if (op == "cancel") pending_ids_.erase(id);
        edge_.send(relay::make_message(request.head, std::make_shared<const std::string>(request.body)));
    }

    /// Delivers the queued packets. Returns true once all requests have a reply, or the origin has closed the channel.
    bool exchange_packets() {
        for (const auto& packet : std::exchange(to_origin_, {})) {
            try {
                origin_->receive(packet);
            } catch (const std::exception&) {
                return true;
            }
        }
        for (const auto& packet : std::exchange(to_edge_, {})) {
            if (const auto reply = edge_.receive(packet)) check_origin_message(*reply);
        }
        if (!pending_ids_.empty()) return false;
        origin_->on_heartbeat();
        return true;
    }

private:
    void check_origin_message(const relay::message& reply) {
        const auto& head = reply.head;
        if (head.contains("world_info")) relay::decode_world_info(head["world_info"]);
        if (head.contains("scene")) {
            const auto frame = relay::decode_frame_message(reply);
            protocol::decode_body(frame->scene, frame->body);
        } else if (head.contains("watchers_bytes")) {
            check_reply(relay::decode_notification(reply)->for_controllers);
        } else if (head.contains("status")) {
            expect(relay::decode_transfer_reply(reply).status != 500, "no error may be internal", reply.body);
        } else if (!reply.body.empty()) {
            check_reply(reply.body);
        }
        pending_ids_.erase(head.at("id").get<std::int64_t>());
    }

    std::vector<std::string> to_origin_, to_edge_;
    std::set<std::int64_t> pending_ids_;
    relay::message_channel edge_;
    std::shared_ptr<relay::edge_session> origin_;
};

void fuzz_origin(const std::vector<relay::message>& requests, rooms::local_room& main_room) {
    auto& loop = get_session_loop();
    const rooms::commands::set_scene small_scene{&scenes::find_scene("points"), {{"count", 12}}, /*may_discard=*/true};
    support::apply_command(get_test_server(), main_room, small_scene);
    support::apply_command(get_test_server(), main_room, rooms::commands::resume());
    std::optional<connected_edge> edge;
    run_until(loop, [&] {
        if (!edge) {
            edge.emplace(loop);
            for (const auto& request : requests) edge->send(request);
        }
        if (edge->exchange_packets()) edge.reset();
        return !edge;
    });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto input = as_text(data, size);
    if (!input.starts_with('{')) {
        fuzz_channel({data, size});
        return 0;
    }
    const auto messages = parse_messages(input);
    const auto main_room = get_test_server().registry.find(rooms::main_room_id);
    fuzz_origin(messages, *main_room);
    for (const auto& received : messages) fuzz_decoders(received, *main_room->get_snapshot());
    return 0;
}

}  // namespace quadscope::fuzz
