#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/event_loop.hpp"

namespace quadscope::relay {

struct broker_options {
    std::string urls;  ///< Comma-separated. They may contain credentials, so never log them.
    std::string name = "quadscope";
    std::string ca_file, certificate_file, key_file, credentials_file;
    bool allows_plaintext = false;  ///< For a broker that is not on loopback.
};

struct packet {
    std::string subject, reply_to;
    std::string bytes;  ///< Empty in the broker's "no responders" reply.
};

/// A connection to NATS with one subscription. It reconnects automatically, and drops packets while disconnected.
class broker {
public:
    struct listener {
        std::function<void(bool is_connected)> on_change;  ///< True once the broker has confirmed the subscription.
        std::function<void(packet)> on_packet;
        std::function<void(const std::string& violation)> on_publish_denied;  ///< Optional.
    };

    /// For resolving a name, for connecting with all handshakes, for a write, and for the reply to a ping.
    static constexpr auto timeout = std::chrono::seconds(10);

    virtual ~broker() = default;

    /// Tries each URL once, until one connects. Throws std::invalid_argument for invalid options, and
    /// std::runtime_error if none connects and the credentials or TLS failed for one. Nothing is sent or received
    /// before `start`.
    static std::unique_ptr<broker> connect(const broker_options& options, const std::string& subject);

    /// The listener is called on `loop`, which must outlive this.
    virtual void start(common::event_loop& loop, listener callbacks) = 0;

    virtual bool is_connected() const = 0;
    virtual std::size_t max_packet_bytes() const = 0;
    /// Why there is no connection, as a predicate such as "can't reach the broker". It names no host.
    virtual std::string get_outage_reason() const = 0;
    /// Queues the packet, and never blocks on the network.
    virtual void publish(const std::string& subject, const std::string& reply_to, std::string_view bytes) = 0;
};

}  // namespace quadscope::relay
