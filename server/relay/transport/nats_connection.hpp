#pragma once

#include <nats/nats.h>

#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <stop_token>

#include "relay/transport/broker.hpp"
#include "relay/transport/broker_address.hpp"

namespace quadscope::relay {

struct broker_error : std::runtime_error {
    enum class category {
        temporary,      ///< The broker is down, full or slow.
        configuration,  ///< A retry with the same options would fail too.
        /// The broker closed a TLS connection without a reply to CONNECT. libnats reports the rejection of a client
        /// certificate under TLS 1.3 in the same way as a broker that stops at that moment.
        closed_after_tls,
        subscription_denied,
    };

    broker_error(category type, const std::string& message) : std::runtime_error(message), cause(type) {}

    category cause;
};

/// One connection of libnats to one IP address. It never reconnects.
class nats_connection {
public:
    /// Connects and authenticates. Throws broker_error. libnats 3.4 bounds neither the TLS handshake nor the wait for
    /// the reply to CONNECT, so the caller must use `shut_down_connections` after `broker::timeout`.
    nats_connection(const broker_address& address, const tcp_endpoint& endpoint, const broker_options& options);
    ~nats_connection();

    std::size_t get_max_payload() const;

    /// Subscribes, calls `listener.on_change(true)` once the broker has confirmed that, and writes the queued packets.
    /// Returns when `stop` is requested and the queue is empty. Throws broker_error if the connection ends before.
    void run(const std::string& subject, const broker::listener& listener, const std::stop_token& stop);

    /// From any thread.
    void enqueue_packet(packet outgoing);
    /// From any thread. Ends `run` even while that is blocked on the socket.
    void shut_down_socket() const { shut_down_connections(endpoint_); }

private:
    static void on_message(natsConnection* handle, natsSubscription* subscription, natsMsg* received, void* self);
    static void on_async_error(natsConnection* handle, natsSubscription* subscription, natsStatus status, void* unused);
    static void on_subscription_complete(void* self);

    void report_permission_violation(const std::string& text);
    void write_packets(const std::stop_token& stop);

    const tcp_endpoint endpoint_;
    std::unique_ptr<natsConnection, void (*)(natsConnection*)> handle_;

    std::mutex mutex_;
    std::condition_variable_any state_changed_;
    const broker::listener* listener_ = nullptr;  ///< Set during `run`.
    std::vector<packet> send_queue_;              ///< Bounded by the channels' flow-control windows.
    bool is_subscription_complete_ = false, is_subscription_denied_ = false, has_logged_violation_ = false;
};

}  // namespace quadscope::relay
