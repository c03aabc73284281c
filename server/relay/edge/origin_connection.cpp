#include "relay/edge/origin_connection.hpp"

#include <spdlog/spdlog.h>

#include <format>

#include "auth/tokens.hpp"
#include "protocol/rpc/param_reader.hpp"

namespace quadscope::relay {
namespace {

constexpr std::size_t max_reply_bytes = std::size_t{1} << 32;
/// The origin's first packet takes a round trip through the broker, unlike its later heartbeats.
constexpr auto max_handshake_heartbeats = broker::timeout / message_channel::heartbeat_interval;
constexpr const char* unreachable_prefix = "the origin is out of reach: ";

}  // namespace

origin_connection::subscription_handle::~subscription_handle() {
    if (const auto origin = origin_.lock()) {
        origin->loop_.post(common::bind_weak(
            origin_, [cancelled_id = id](origin_connection& self) { self.unsubscribe(cancelled_id); }));
    }
}

origin_connection::origin_connection(const broker_options& options)
    : name_(options.name),
      subjects_(options.name),
      inbox_(subjects_.edge_prefix + auth::generate_token() + '.'),
      broker_(broker::connect(options, inbox_ + '*')) {}

void origin_connection::start() {
    const auto first_attempt = first_attempt_.emplace().get_future();
    const auto on_change = [this](bool is_connected) {
        if (!is_connected) return close_channel("this edge " + broker_->get_outage_reason());
        if (!channel_) open_channel();
    };
    const auto on_publish_denied = [this](const std::string& violation) {
        close_channel("this edge may not publish on the broker: " + violation);
    };
    loop_.post_periodic(message_channel::heartbeat_interval, [this] { on_heartbeat(); });
    broker_->start(loop_, {on_change, [this](const packet& received) { on_packet(received); }, on_publish_denied});
    first_attempt.wait();
}

void origin_connection::stop() {
    loop_.stop();
    if (broker_ && channel_) broker_->publish(subjects_.channel_subject, address_, "");
    broker_.reset();
}

std::optional<std::string> origin_connection::get_health_error() const {
    const std::scoped_lock lock(mutex_);
    return health_error_;
}

void origin_connection::set_health_error(std::optional<std::string> reason) {
    if (reason && reason != get_health_error()) spdlog::warn("{}", *reason);
    {
        const std::scoped_lock lock(mutex_);
        health_error_ = std::move(reason);
    }
    if (first_attempt_) std::exchange(first_attempt_, std::nullopt)->set_value();
}

void origin_connection::open_channel() {
    if (!broker_->is_connected()) return close_channel("this edge " + broker_->get_outage_reason());
    address_ = inbox_ + std::to_string(++opened_channel_count_);
    channel_.emplace(broker_->max_packet_bytes(), max_reply_bytes,
                     [this](std::string_view bytes) { broker_->publish(subjects_.channel_subject, address_, bytes); });
    channel_heartbeat_count_ = 0;
    channel_->send_heartbeat();
}

void origin_connection::close_channel(const std::string& reason) {
    if (channel_) broker_->publish(subjects_.channel_subject, address_, "");
    channel_.reset();
    set_health_error(unreachable_prefix + reason);
    if (!std::exchange(is_established_, false)) return;
    for (const auto& [id, on_reply] : std::exchange(requests_, {})) on_reply(nullptr);
    for (const auto& [id, subscribed] : subscriptions_) subscribed.on_message(nullptr);
}

void origin_connection::on_heartbeat() {
    if (!channel_) return open_channel();
    ++channel_heartbeat_count_;
    if (channel_->send_heartbeat()) return;
    const std::string reason = "it does not answer";
    if (is_established_ || channel_heartbeat_count_ > max_handshake_heartbeats) return close_channel(reason);
    set_health_error(unreachable_prefix + reason);
}

void origin_connection::on_packet(const packet& received) {
    if (!channel_ || received.subject != address_) return;
    if (received.bytes.empty()) return close_channel(std::format("none named {} is on the broker", name_));
    try {
        if (auto completed = channel_->receive(received.bytes)) dispatch_message(*completed);
    } catch (const std::exception& error) {
        close_channel(error.what());
    }
}

void origin_connection::dispatch_message(message& received) {
    const auto id = protocol::param_reader(received.head).get_integer("id", 0);
    if (id == 0) return on_status(received.head);
    if (const auto subscribed = subscriptions_.find(id); subscribed != subscriptions_.end())
        return subscribed->second.on_message(&received);
    const auto request = requests_.find(id);
    if (request == requests_.end()) return;
    // Erase the handler only after it returns: if it throws, `close_channel` must still complete the request.
    request->second(&received);
    requests_.erase(request);
}

void origin_connection::on_status(const json& status) {
    if (status.at("version") != get_relay_version()) {
        throw channel_error(std::format("version mismatch: origin={}, edge={}", protocol::quote(status["version"]),
                                        get_relay_version()));
    }
    if (!std::exchange(is_established_, true)) {
        spdlog::info("connected to the origin {}", name_);
        // Resubscribe the authorizations first: a different origin may deny access to some viewers.
        for (const bool is_authorization_pass : {true, false}) {
            for (const auto& [id, subscribed] : subscriptions_) {
                if ((subscribed.head["op"] == "authorize") != is_authorization_pass) continue;
                auto head = subscribed.head;
                head["resubscribe"] = true;
                channel_->send({std::move(head)});
            }
        }
    }
    set_health_error(status.contains("health_error")
                         ? std::optional<std::string>(status["health_error"].get<std::string>())
                         : std::nullopt);
}

void origin_connection::subscribe(std::int64_t id, json head, handler on_message) {
    head["id"] = id;
    const auto [entry, is_new] = subscriptions_.insert_or_assign(id, subscription{head, std::move(on_message)});
    if (is_established_) return channel_->send({std::move(head)});
    if (is_new) entry->second.on_message(nullptr);
}

void origin_connection::unsubscribe(std::int64_t id) {
    if (subscriptions_.erase(id) > 0 && is_established_) channel_->send({{{"op", "cancel"}, {"id", id}}});
}

bool origin_connection::send_request(outgoing_message request, handler on_reply) {
    if (!is_established_) return false;
    const auto id = ++last_id_;
    request.head["id"] = id;
    requests_.emplace(id, std::move(on_reply));
    channel_->send(std::move(request));
    return true;
}

}  // namespace quadscope::relay
