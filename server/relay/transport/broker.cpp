#include "relay/transport/broker.hpp"

#include <pthread.h>
#include <spdlog/spdlog.h>

#include <format>
#include <future>
#include <semaphore>
#include <set>
#include <thread>

#include "relay/transport/nats_connection.hpp"

namespace quadscope::relay {
namespace {

using namespace std::chrono_literals;
using error_cause = broker_error::category;

constexpr auto retry_interval = 200ms, denied_retry_interval = 1000ms, poll_interval = 20ms;
/// How long the destructor lets the last packets be written.
constexpr auto drain_timeout = 250ms;
constexpr const char* unreachable_reason = "can't reach the broker";

/// Runs `task` on a detached thread, which must own all that it uses. After `broker::timeout` or a stop request, calls
/// `interrupt` until the task ends or a grace period has passed, and throws broker_error.
template <class Task>
auto run_with_timeout(Task task, const std::stop_token& stop, const std::function<void()>& interrupt = {}) {
    using steady_clock = std::chrono::steady_clock;
    std::packaged_task<decltype(task())()> packaged(std::move(task));
    auto result = packaged.get_future();
    std::thread(std::move(packaged)).detach();

    const auto is_ready = [&] { return result.wait_for(poll_interval) == std::future_status::ready; };
    for (const auto deadline = steady_clock::now() + broker::timeout;
         steady_clock::now() < deadline && !stop.stop_requested();) {
        if (is_ready()) return result.get();
    }
    if (interrupt) {
        const auto deadline = steady_clock::now() + (stop.stop_requested() ? drain_timeout : 1000ms);
        do {
            interrupt();
        } while (!is_ready() && steady_clock::now() < deadline);
    }
    throw broker_error(error_cause::temporary, std::format("timeout after {} s", broker::timeout.count()));
}

broker::listener wrap_listener(common::event_loop& loop, broker::listener listener) {
    const auto shared = std::make_shared<const broker::listener>(std::move(listener));
    return {
        [&loop, shared](bool is_connected) { loop.post([=] { shared->on_change(is_connected); }); },
        [&loop, shared](packet received) {
            loop.post([shared, received = std::move(received)]() mutable { shared->on_packet(std::move(received)); });
        },
        [&loop, shared](const std::string& violation) {
            if (shared->on_publish_denied) loop.post([=] { shared->on_publish_denied(violation); });
        }};
}

class nats_broker final : public broker {
public:
    nats_broker(broker_options options, std::string subject)
        : options_(std::move(options)), subject_(std::move(subject)), addresses_(parse_broker_urls(options_.urls)) {
        connect_to_any(/*is_first_attempt=*/true);
    }

    ~nats_broker() override {
        stop_.request_stop();
        while (worker_.joinable() && !worker_finished_.try_acquire_for(drain_timeout)) {
            if (const auto connection = get_connection()) connection->shut_down_socket();
        }
    }

    void start(common::event_loop& loop, listener on_loop) override {
        worker_ = std::jthread([this, on_any_thread = wrap_listener(loop, std::move(on_loop))] {
            pthread_setname_np(pthread_self(), "broker");
            while (!stop_.stop_requested()) {
                auto delay = retry_interval;
                if (const auto connection = get_connection()) delay = run_connection(*connection, on_any_thread);
                if (sleep_unless_stopped(delay)) connect_to_any(/*is_first_attempt=*/false);
            }
            nats_ReleaseThreadMemory();
            worker_finished_.release();
        });
    }

    bool is_connected() const override { return get_connection() != nullptr; }
    std::size_t max_packet_bytes() const override { return max_packet_bytes_; }

    std::string get_outage_reason() const override {
        const std::scoped_lock lock(mutex_);
        return outage_reason_;
    }

    void publish(const std::string& subject, const std::string& reply_to, std::string_view bytes) override {
        if (const auto connection = get_connection())
            connection->enqueue_packet({subject, reply_to, std::string(bytes)});
    }

private:
    using connection_ptr = std::shared_ptr<nats_connection>;

    connection_ptr get_connection() const {
        const std::scoped_lock lock(mutex_);
        return connection_;
    }

    void set_disconnected(std::string reason) {
        const std::scoped_lock lock(mutex_);
        connection_.reset();
        outage_reason_ = std::move(reason);
    }

    /// Returns false if a stop is requested.
    bool sleep_unless_stopped(std::chrono::milliseconds duration) const {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, stop_.get_token(), duration, [] { return false; });
        return !stop_.stop_requested();
    }

    void log_once(const std::string& message) {
        if (!stop_.stop_requested() && logged_messages_.insert(message).second) spdlog::warn("{}", message);
    }

    connection_ptr connect_to_endpoint(const broker_address& address, const tcp_endpoint& endpoint) const {
        const auto open_connection = [address, endpoint, options = options_] {
            return std::make_shared<nats_connection>(address, endpoint, options);
        };
        // A rejected client certificate repeats, and a broker that has stopped fails in another way the second time.
        for (int attempt = 0; attempt < 2; ++attempt) {
            try {
                return run_with_timeout(open_connection, stop_.get_token(), [&] { shut_down_connections(endpoint); });
            } catch (const broker_error& error) {
                if (error.cause != error_cause::closed_after_tls) throw;
            }
        }
        throw broker_error(error_cause::configuration,
                           "it closes the connection after the TLS handshake; check --nats-cert and --nats-key");
    }

    /// Tries each IP address of the host. A configuration error takes precedence over a temporary one.
    connection_ptr connect_to_host(const broker_address& address) const {
        std::vector<tcp_endpoint> endpoints;
        try {
            endpoints = run_with_timeout([address] { return resolve_endpoints(address); }, stop_.get_token());
        } catch (const std::runtime_error& error) {
            throw broker_error(error_cause::temporary, std::format("can't resolve {}: {}", address.host, error.what()));
        }
        broker_error failure(error_cause::temporary, "it has no IP address");
        for (const auto& endpoint : endpoints) {
            if (stop_.stop_requested()) break;
            try {
                return connect_to_endpoint(address, endpoint);
            } catch (const broker_error& error) {
                if (failure.cause == error_cause::temporary) failure = error;
            } catch (const std::system_error& error) {
                // No thread could be started.
                failure = broker_error(error_cause::temporary, error.what());
            }
        }
        throw broker_error(failure);
    }

    void connect_to_any(bool is_first_attempt) {
        std::string configuration_errors;
        for (std::size_t count = 0; count < addresses_.size() && !stop_.stop_requested(); ++count) {
            const auto& address = addresses_[address_index_];
            try {
                auto connection = connect_to_host(address);
                max_packet_bytes_ = connection->get_max_payload();
                const std::scoped_lock lock(mutex_);
                connection_ = std::move(connection);
                break;
            } catch (const broker_error& error) {
                const auto message = std::format("can't use the broker at {}: {}", address.display_url, error.what());
                if (is_first_attempt && error.cause == error_cause::configuration) {
                    configuration_errors += (configuration_errors.empty() ? "" : "; ") + message;
                } else {
                    log_once(message + "; trying again");
                }
            }
            advance_address();
        }
        if (!is_connected()) set_disconnected(unreachable_reason);
        if (configuration_errors.empty()) return;
        if (!is_connected()) throw std::runtime_error(configuration_errors);
        log_once(configuration_errors);
    }

    void advance_address() { address_index_ = (address_index_ + 1) % addresses_.size(); }

    /// Returns when the connection has ended, with the delay before the next attempt.
    std::chrono::milliseconds run_connection(nats_connection& connection, const listener& on_any_thread) {
        const auto& url = addresses_[address_index_].display_url;
        auto logging_listener = on_any_thread;
        logging_listener.on_change = [&](bool is_subscribed) {
            logged_messages_.clear();
            spdlog::info("connected to the broker at {}", url);
            on_any_thread.on_change(is_subscribed);
        };
        std::optional<std::string> violation;
        try {
            connection.run(subject_, logging_listener, stop_.get_token());
        } catch (const broker_error& error) {
            log_once(std::format("lost the broker at {}: {}", url, error.what()));
            if (error.cause == error_cause::subscription_denied) violation = error.what();
        }
        set_disconnected(violation ? "may not subscribe on the broker: " + *violation : unreachable_reason);
        on_any_thread.on_change(false);
        // The broker that was lost is tried last, since it may still hang.
        advance_address();
        return violation ? denied_retry_interval : retry_interval;
    }

    const broker_options options_;
    const std::string subject_;
    const std::vector<broker_address> addresses_;
    std::atomic<std::size_t> max_packet_bytes_ = 0;
    std::stop_source stop_;

    // Used by the constructor, and then only by the worker thread.
    std::size_t address_index_ = 0;          ///< Of the current connection, or of the next attempt.
    std::set<std::string> logged_messages_;  ///< Since the last successful subscription.

    mutable std::mutex mutex_;
    connection_ptr connection_;
    std::string outage_reason_ = unreachable_reason;

    std::binary_semaphore worker_finished_{0};
    std::jthread worker_;
};

}  // namespace

std::unique_ptr<broker> broker::connect(const broker_options& options, const std::string& subject) {
    return std::make_unique<nats_broker>(options, subject);
}

}  // namespace quadscope::relay
