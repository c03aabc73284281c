#include "relay/origin/origin_gateway.hpp"

#include <spdlog/spdlog.h>

#include <format>

#include "auth/tokens.hpp"

namespace quadscope::relay {
namespace {

/// After this many heartbeats without a winning claim from another origin, this origin becomes the leader. The count
/// starts when the broker confirms the subscription, so the round-trip time does not shorten it.
constexpr int election_heartbeat_count = 5;
constexpr std::size_t max_edges = 1'000;

}  // namespace

origin_gateway::origin_gateway(api::local_backend& backend, const broker_options& options)
    : backend_(backend),
      name_(options.name),
      subjects_(options.name),
      claim_{protocol::get_wall_clock_ms(), auth::generate_token()},
      broker_(broker::connect(options, subjects_.origin_prefix + '>')) {
    std::future<bool> is_elected;
    if (broker_->is_connected()) is_elected = initial_election_.emplace().get_future();
    const auto on_change = [this](bool is_connected) {
        // The constructor does not wait for a disconnected broker.
        if (!is_connected && initial_election_) set_leader(true);
        is_subscribed_ = is_connected;
        is_leader_ = false;
        uncontested_heartbeat_count_ = 0;
        disconnect_all_edges("the broker connection was lost");
        if (is_connected) send_claim();
    };
    broker_->start(loop_, {on_change, [this](const packet& received) { on_packet(received); }});
    loop_.post_periodic(message_channel::heartbeat_interval, [this] { on_heartbeat(); });
    if (!is_elected.valid() || is_elected.get()) return;
    stop();
    throw std::runtime_error(std::format(
        "an origin named {} is already live on this broker; stop it, or give this one another --name", name_));
}

origin_gateway::~origin_gateway() {
    stop();
}

void origin_gateway::stop() {
    backend_.stop();
    loop_.stop();
    disconnect_all_edges("this origin is stopping");
    broker_.reset();
}

void origin_gateway::on_packet(const packet& received) {
    if (received.subject == subjects_.claim_subject) return on_claim(received.bytes);
    if (received.subject == subjects_.channel_subject) return on_channel_packet(received);
    // The other subjects receive only the broker's "no responders" reply, which means that an edge has disconnected.
    disconnect_edge(subjects_.edge_prefix + received.subject.substr(subjects_.origin_prefix.size()),
                    "it disconnected from the broker");
}

void origin_gateway::send_claim() {
    const json own_claim{{"since_ms", claim_.since_ms}, {"id", claim_.id}, {"starting", initial_election_.has_value()}};
    broker_->publish(subjects_.claim_subject, subjects_.claim_subject, protocol::to_text(own_claim));
}

void origin_gateway::on_claim(const std::string& text) {
    if (text.empty()) return set_leader(true);
    const auto received = protocol::parse_message(text, 1);
    const bool is_starting = received.at("starting"),
               is_earlier = leader_claim{received.at("since_ms"), received.at("id")} < claim_;
    // Clocks may differ, so a running origin always wins over a starting one.
    const bool other_wins = is_starting == initial_election_.has_value() ? is_earlier : !is_starting;
    if (other_wins) set_leader(false);
}

void origin_gateway::set_leader(bool is_leader) {
    uncontested_heartbeat_count_ = 0;
    is_leader_ = is_leader;
    if (initial_election_) {
        initial_election_->set_value(is_leader);
        if (is_leader) return initial_election_.reset();
        // It stays a starting origin until the constructor has stopped it.
        initial_election_.emplace();
    } else if (std::exchange(has_other_leader_, !is_leader) == is_leader) {
        if (is_leader) return spdlog::info("the name {} is available again; serving edges", name_);
        spdlog::error("another origin has the name {} on the broker; no edge is served until it stops", name_);
    }
    if (!is_leader) disconnect_all_edges("another origin has the name");
}

void origin_gateway::on_channel_packet(const packet& received) {
    const auto& address = received.reply_to;
    if (!is_leader_ || !address.starts_with(subjects_.edge_prefix)) return;
    if (received.bytes.empty()) return disconnect_edge(address, "it closed the channel");
    auto entry = edges_.find(address);
    if (entry == edges_.end()) {
        if (!message_channel::is_first_packet(received.bytes) || edges_.size() >= max_edges)
            return broker_->publish(address, "", "");
        const auto publish = [this, address,
                              no_responders_subject =
                                  subjects_.origin_prefix + address.substr(subjects_.edge_prefix.size())](
                                 std::string_view bytes) { broker_->publish(address, no_responders_subject, bytes); };
        entry =
            edges_
                .emplace(address, std::make_shared<edge_session>(backend_, loop_, broker_->max_packet_bytes(), publish))
                .first;
        backend_.metrics.edges.Set(static_cast<double>(edges_.size()));
        spdlog::info("edge connected, edge_count={}", edges_.size());
    }
    try {
        entry->second->receive(received.bytes);
    } catch (const std::exception& error) {
        disconnect_edge(address, error.what());
    }
}

void origin_gateway::on_heartbeat() {
    send_claim();
    if (!is_leader_ && is_subscribed_ && ++uncontested_heartbeat_count_ > election_heartbeat_count) {
        set_leader(true);
    }
    for (auto entry = edges_.begin(); entry != edges_.end();) {
        const auto [address, edge] = *entry++;
        if (!edge->on_heartbeat()) disconnect_edge(address, "heartbeat timeout");
    }
}

void origin_gateway::disconnect_edge(const std::string& address, std::string_view reason) {
    const auto entry = edges_.extract(address);
    if (!entry) return;
    broker_->publish(entry.key(), "", "");
    backend_.metrics.edges.Set(static_cast<double>(edges_.size()));
    spdlog::info("edge disconnected, edge_count={}: {}", edges_.size(), reason);
}

void origin_gateway::disconnect_all_edges(std::string_view reason) {
    while (!edges_.empty()) disconnect_edge(edges_.begin()->first, reason);
}

}  // namespace quadscope::relay
