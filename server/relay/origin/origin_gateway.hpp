#pragma once

#include <future>
#include <map>

#include "relay/origin/edge_session.hpp"

namespace quadscope::relay {

/// Connects the origin to the broker, runs the leader election for its `--name`, and accepts the edges' channels.
class origin_gateway {
public:
    /// Throws std::runtime_error if another origin has the name, and what `broker::connect` throws.
    origin_gateway(api::local_backend& backend, const broker_options& options);
    /// Also stops the backend, whose threads post to `loop_`.
    ~origin_gateway();

private:
    /// A leader election message. Among origins with the same name, the smallest claim wins.
    struct leader_claim {
        double since_ms;
        std::string id;

        auto operator<=>(const leader_claim&) const = default;
    };

    void stop();
    void on_packet(const packet& received);
    void on_claim(const std::string& text);
    void on_channel_packet(const packet& received);
    void send_claim();
    void set_leader(bool is_leader);
    void on_heartbeat();
    void disconnect_edge(const std::string& address, std::string_view reason);
    void disconnect_all_edges(std::string_view reason);

    api::local_backend& backend_;
    const std::string name_;
    const subjects subjects_;
    const leader_claim claim_;
    common::event_loop loop_{"relay"};
    std::unique_ptr<broker> broker_;

    // Only on the loop.
    std::optional<std::promise<bool>> initial_election_;  ///< Set while the constructor waits for the result.
    bool is_subscribed_ = false, is_leader_ = false, has_other_leader_ = false;
    int uncontested_heartbeat_count_ = 0;
    std::map<std::string, std::shared_ptr<edge_session>> edges_;  ///< Keyed by the edge's subject.
};

}  // namespace quadscope::relay
