#include "relay/origin/edge_session.hpp"

namespace quadscope::relay {
namespace {

using rooms::room_interface;

constexpr std::int64_t max_usage_count = 1'000'000;
const json room_not_found{{"not_found", true}};

const std::string& get_room_id(const json& head) {
    return head.at("room").get_ref<const std::string&>();
}

}  // namespace

/// The client of one forwarded request. Its rate limiters are new, since the edge limits the connection.
struct edge_session::remote_client {
    remote_client(edge_session& owner, std::shared_ptr<const rooms::auth_context> authorization, std::string address)
        : rate_limiters{.client_address = std::move(address)},
          context(owner.backend_, owner.loop_, std::move(authorization), rate_limiters) {}

    api::client_rate_limiters rate_limiters;
    api::client_context context;
};

edge_session::edge_session(api::local_backend& backend, common::event_loop& loop, std::size_t max_packet_bytes,
                           std::function<void(std::string_view)> publish)
    : backend_(backend),
      loop_(loop),
      channel_(max_packet_bytes, backend.limits.controller.max_upload_bytes, std::move(publish),
               [this] { return take_ready_message(); }) {
    report_status();
}

void edge_session::report_status() {
    json status{{"version", get_relay_version()}};
    if (const auto health_error = backend_.registry.find(rooms::main_room_id)->get_health_error())
        status["health_error"] = *health_error;
    if (std::exchange(status_, status) != status) send_reply(0, {status});
}

bool edge_session::on_heartbeat() {
    report_status();
    std::erase_if(authorized_rooms_, [&](const auto& entry) {
        const auto room = entry.second.lock();
        const bool has_ended = !room || room->has_ended();
        if (has_ended) send_reply(entry.first, {room_not_found});
        return has_ended;
    });
    return channel_.send_heartbeat();
}

void edge_session::receive(std::string_view packet) {
    auto received = channel_.receive(packet);
    if (!received) return;
    const protocol::param_reader reader(received->head);
    const auto id = reader.get_integer("id", 1);
    const auto& op = reader.get_string("op");
    if (op == "report_usage") return update_usage(id, received->head);
    if (op == "cancel") {
        requests_.erase(id);
        authorized_rooms_.erase(id);
        return;
    }
    if (requests_.contains(id)) throw channel_error(std::format("relay request id={} is already in use", id));
    if (op == "authorize") return authorize(id, received->head);
    if (op == "frames") return send_frames(id, received->head);
    if (op == "stats") return send_stats(id, received->head);
    if (const bool is_call = op == "call"; is_call || op == "transfer")
        return start_request(id, std::move(*received), is_call);
    throw channel_error(std::format("unknown relay operation: op={}, id={}", protocol::quote(op), id));
}

std::shared_ptr<const rooms::auth_context> edge_session::create_auth_context(const json& head) const {
    return backend_.create_auth_context(
        get_room_id(head), {.is_forwarded = true, .bearer = head.at("token").get_ref<const std::string&>()});
}

void edge_session::authorize(request_id id, const json& head) {
    const auto context = create_auth_context(head);
    if (!context) return send_reply(id, {room_not_found});
    authorized_rooms_[id] = context->room;
    const auth::access_level granted = context->level;
    send_reply(id, {{{"access_level", granted}}}, granted == auth::access_level::none ? nullptr : context->room.get());
}

void edge_session::update_usage(request_id id, const json& head) {
    const auto room = backend_.registry.find(get_room_id(head));
    if (!room) return;
    const auto notify = [this, id, room](const std::shared_ptr<const rooms::room_notification>& notification) {
        set_latest_message(id, [room, notification] {
            auto outgoing = encode_notification(*notification);
            outgoing.head["world_info"] = encode_world_info(room->get_world_info());
            return outgoing;
        });
    };
    auto& state = requests_[id];
    if (!state.notifications) {
        state.notifications.emplace(room->get_notification_channel(), loop_, notify);
        for (std::size_t usage_index = 0; usage_index < room_interface::usage_type_count; ++usage_index)
            state.usage_guards.emplace_back(room, room_interface::usage_type(usage_index), 0);
        // The world info may have changed since the edge last received it.
        send_reply(id, {}, room.get());
    }
    const protocol::param_reader reader(head);
    auto guard = state.usage_guards.begin();
    for (const auto name : usage_field_names)
        (guard++)->set_count(static_cast<int>(reader.get_integer(name, 0, max_usage_count)));
    if (reader.has("has_activity")) room->record_activity();
    if (reader.has("resubscribe")) notify(room->create_notification());
}

void edge_session::send_frames(request_id id, const json& head) {
    const auto room = backend_.registry.find(get_room_id(head));
    if (!room) return;
    auto source = room->get_frame_channel(decode_view_key(head.at("key")), head.at("controller"));
    auto& state = requests_[id];
    const auto send = [this, id,
                       &last_frame = state.last_frame](const std::shared_ptr<const rooms::encoded_frame>& frame) {
        // The channel may also deliver the value that was read at subscription, so skip duplicates.
        if (!frame || std::exchange(last_frame, frame).lock() == frame) return;
        set_latest_message(id, [frame] { return encode_frame_message(frame); });
    };
    send(state.frames.emplace(std::move(source), loop_, send).get_latest_value());
}

void edge_session::send_stats(request_id id, const json& head) {
    const auto room = backend_.registry.find(get_room_id(head));
    if (!room) return;
    requests_[id];
    poll_stats(id, room, 0);
}

void edge_session::poll_stats(request_id id, const std::shared_ptr<rooms::local_room>& room, double sent_time_ms) {
    if (!requests_.contains(id)) return;
    const double time_ms = room->get_snapshot()->time_ms;
    if (time_ms != sent_time_ms) set_latest_message(id, [room] { return encode_stats(room->get_stats_update()); });
    loop_.post_at(common::clock::now() + rooms::tick_schedule::period / 2,
                  common::bind_weak(weak_from_this(), [id, weak = std::weak_ptr(room), time_ms](edge_session& self) {
                      if (const auto locked_room = weak.lock()) self.poll_stats(id, locked_room, time_ms);
                  }));
}

void edge_session::start_request(request_id id, message received, bool is_call) {
    auto authorization = create_auth_context(received.head);
    if (!authorization) return send_reply(id, {room_not_found});
    auto client = std::make_unique<remote_client>(*this, std::move(authorization), received.head.value("client", ""));
    if (is_call) {
        requests_[id];
        common::spawn_task(loop_, run_call(weak_from_this(), id, std::move(client), std::move(received.body)));
    } else {
        common::spawn_task(
            loop_, run_transfer(weak_from_this(), id, std::move(client), decode_transfer_request(std::move(received))));
    }
}

common::task<> edge_session::run_call(std::weak_ptr<edge_session> weak, request_id id,
                                      std::unique_ptr<remote_client> client, std::string text) {
    auto& context = client->context;
    auto reply = co_await answer_message(context, text);
    const auto self = weak.lock();
    if (!self || self->requests_.erase(id) == 0) co_return;
    self->send_reply(id, make_message({}, std::move(reply)),
                     context.has_access(auth::access_level::watch) ? context.room.get() : nullptr);
}

common::task<> edge_session::run_transfer(std::weak_ptr<edge_session> weak, request_id id,
                                          std::unique_ptr<remote_client> client, api::transfer_request request) {
    const auto reply = co_await api::run_transfer(client->context, std::move(request));
    if (const auto self = weak.lock())
        self->send_reply(id, encode_transfer_reply(reply), reply.status == 200 ? client->context.room.get() : nullptr);
}

void edge_session::send_reply(request_id id, outgoing_message reply, const room_interface* room) {
    reply.head["id"] = id;
    if (room != nullptr) reply.head["world_info"] = encode_world_info(room->get_world_info());
    channel_.send(std::move(reply));
}

void edge_session::set_latest_message(request_id id, std::function<outgoing_message()> make_latest) {
    if (!std::exchange(requests_.at(id).make_latest_message, std::move(make_latest))) ready_ids_.push_back(id);
    channel_.send_pending();
}

std::optional<outgoing_message> edge_session::take_ready_message() {
    while (!ready_ids_.empty()) {
        const auto entry = requests_.find(ready_ids_.front());
        ready_ids_.pop_front();
        if (entry == requests_.end() || !entry->second.make_latest_message) continue;
        auto outgoing = std::exchange(entry->second.make_latest_message, nullptr)();
        outgoing.head["id"] = entry->first;
        return outgoing;
    }
    return std::nullopt;
}

}  // namespace quadscope::relay
