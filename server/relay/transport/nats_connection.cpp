#include "relay/transport/nats_connection.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <format>
#include <map>

namespace quadscope::relay {
namespace {

using error_category = broker_error::category;

constexpr std::int64_t timeout_ms = std::chrono::milliseconds(broker::timeout).count();
constexpr std::int64_t ping_interval_ms = 1000;

/// The calling thread's last error, without the source location that libnats puts before it.
std::string get_error_text(natsStatus status) {
    const char* last = nats_GetLastError(nullptr);
    const std::string_view text = last == nullptr ? natsStatus_GetText(status) : last;
    return std::string(text.starts_with('(') ? text.substr(text.find("): ") + 3) : text);
}

void check_status(natsStatus status, error_category cause = error_category::configuration) {
    if (status != NATS_OK) throw broker_error(cause, get_error_text(status));
}

/// libnats has one status for several causes, which only `text` tells apart.
error_category classify_connect_error(natsStatus status, std::string_view text, bool uses_tls) {
    const auto contains_any = [&](std::initializer_list<const char*> phrases) {
        return std::ranges::any_of(phrases, [&](const char* phrase) { return boost::icontains(text, phrase); });
    };
    bool is_temporary = false;
    switch (status) {
        case NATS_NO_SERVER:
        case NATS_TIMEOUT:
        case NATS_IO_ERROR:
        case NATS_SYS_ERROR:
        case NATS_CONNECTION_CLOSED:
            is_temporary = true;
            break;
        case NATS_SSL_ERROR:
            // A failed verification names the certificate. A full broker closes or sends -ERR in the handshake.
            is_temporary = !contains_any({":cert=", " alert "}) || contains_any({"alert internal error"});
            break;
        case NATS_PROTOCOL_ERROR:
            if (uses_tls && text.ends_with("got ''")) return error_category::closed_after_tls;
            is_temporary = contains_any({"Expected 'PONG'", "got '-ERR'"});
            break;
        case NATS_ERR:
            // The broker sends "TLS Required" when its own timeout for the handshake expires.
            is_temporary = contains_any({"connections exceeded", "throttling", "timeout", "stale", "TLS Required"});
            break;
        default:
            break;
    }
    return is_temporary ? error_category::temporary : error_category::configuration;
}

template <class T, class Create, class... Arguments>
std::unique_ptr<T, void (*)(T*)> create_handle(Create create, void (*destroy)(T*), Arguments... arguments) {
    T* handle = nullptr;
    check_status(create(&handle, arguments...), error_category::temporary);
    return {handle, destroy};
}

void set_credentials(natsOptions* nats, const broker_address& address, const broker_options& options) {
    if (address.password) {
        check_status(natsOptions_SetUserInfo(nats, address.user.c_str(), address.password->c_str()));
    } else if (!address.user.empty()) {
        check_status(natsOptions_SetToken(nats, address.user.c_str()));
    }
    if (!options.credentials_file.empty()) {
        check_status(natsOptions_SetUserCredentialsFromFiles(nats, options.credentials_file.c_str(), nullptr));
    }
}

void set_certificates(natsOptions* nats, const broker_options& options) {
    if (!options.ca_file.empty()) check_status(natsOptions_LoadCATrustedCertificates(nats, options.ca_file.c_str()));
    if (options.certificate_file.empty()) return;
    check_status(natsOptions_LoadCertificatesChain(nats, options.certificate_file.c_str(), options.key_file.c_str()));
}

std::string format_url(const tcp_endpoint& endpoint) {
    const auto host = endpoint.address().to_string();
    return std::format("nats://{}:{}", endpoint.address().is_v6() ? '[' + host + ']' : host, endpoint.port());
}

/// libnats may call its error handler after a connection's destruction, so the handler looks the connection up here.
struct connection_registry {
    std::mutex mutex;
    std::map<const natsConnection*, nats_connection*> connections;
};

connection_registry& get_registry() {
    // Never destroyed, since libnats's threads outlive `main`.
    static auto* const registry = new connection_registry;
    return *registry;
}

}  // namespace

nats_connection::nats_connection(const broker_address& address, const tcp_endpoint& endpoint,
                                 const broker_options& options)
    : endpoint_(endpoint), handle_(nullptr, natsConnection_Destroy) {
    const auto nats_options = create_handle(natsOptions_Create, natsOptions_Destroy);
    auto* const nats = nats_options.get();
    // libnats gets the IP address that the TLS rule is applied to: no name to resolve again, and no advertised server.
    check_status(natsOptions_SetURL(nats, format_url(endpoint).c_str()));
    check_status(natsOptions_SetIgnoreDiscoveredServers(nats, true));
    check_status(natsOptions_SetName(nats, options.name.c_str()));
    // The library's own reconnecting would deliver, late, calls that have been reported as failed.
    check_status(natsOptions_SetAllowReconnect(nats, false));
    check_status(natsOptions_SetSendAsap(nats, true));
    check_status(natsOptions_SetNoEcho(nats, true));
    // The caller's timeout must expire first: past this one, libnats 3.4 busy-waits for the reply to CONNECT.
    check_status(natsOptions_SetTimeout(nats, timeout_ms + 500));
    check_status(natsOptions_SetWriteDeadline(nats, timeout_ms));
    check_status(natsOptions_SetPingInterval(nats, ping_interval_ms));
    check_status(natsOptions_SetMaxPingsOut(nats, timeout_ms / ping_interval_ms));
    check_status(natsOptions_SetErrorHandler(nats, on_async_error, nullptr));
    set_credentials(nats, address, options);

    const bool is_tls_requested =
        address.has_tls_scheme || !options.ca_file.empty() || !options.certificate_file.empty();
    const bool requires_tls = is_tls_requested || !(is_loopback(endpoint) || options.allows_plaintext);
    // With this, libnats fails on the broker's INFO, before it sends anything, unless that starts TLS.
    if (requires_tls) check_status(natsOptions_SetSecure(nats, true));
    // A broker can also start TLS where it is not required here.
    if (requires_tls || address.host != endpoint.address().to_string()) {
        check_status(natsOptions_SetExpectedHostname(nats, address.host.c_str()));
    }
    set_certificates(nats, options);

    natsConnection* handle = nullptr;
    const auto status = natsConnection_Connect(&handle, nats);
    handle_.reset(handle);
    if (status == NATS_SECURE_CONNECTION_WANTED && !is_tls_requested) {
        throw broker_error(error_category::configuration,
                           std::format("it does not use TLS, and its address {} is not loopback; enable TLS on the "
                                       "broker, or give --nats-plaintext to send tokens and data unencrypted",
                                       endpoint.address().to_string()));
    }
    if (status != NATS_OK) {
        const auto text = get_error_text(status);
        throw broker_error(classify_connect_error(status, text, requires_tls), text);
    }
    const std::scoped_lock lock(get_registry().mutex);
    get_registry().connections[handle] = this;
}

nats_connection::~nats_connection() {
    const std::scoped_lock lock(get_registry().mutex);
    get_registry().connections.erase(handle_.get());
}

std::size_t nats_connection::get_max_payload() const {
    return static_cast<std::size_t>(natsConnection_GetMaxPayload(handle_.get()));
}

void nats_connection::run(const std::string& subject, const broker::listener& listener, const std::stop_token& stop) {
    auto* const handle = handle_.get();
    std::unique_lock lock(mutex_);
    listener_ = &listener;
    lock.unlock();
    // Only a subscription with a callback tells to which subject a reply of "no responders" belongs.
    const auto subscription =
        create_handle(natsConnection_Subscribe, natsSubscription_Destroy, handle, subject.c_str(), on_message, this);
    check_status(natsSubscription_SetOnCompleteCB(subscription.get(), on_subscription_complete, this),
                 error_category::temporary);
    // The channels' flow-control windows bound the pending bytes.
    natsSubscription_SetPendingLimits(subscription.get(), -1, -1);

    // The broker sends a violation of the subscription before its reply to the flush.
    const auto flush_status = natsConnection_FlushTimeout(handle, timeout_ms);
    const char* error_text = nullptr;
    const bool was_denied = natsConnection_GetLastError(handle, &error_text) == NATS_NOT_PERMITTED;
    if (flush_status == NATS_OK && !was_denied) {
        listener.on_change(true);
        write_packets(stop);
    }
    natsConnection_Close(handle);

    lock.lock();
    state_changed_.wait(lock, [this] { return is_subscription_complete_; });
    listener_ = nullptr;
    if (stop.stop_requested()) return;
    if (was_denied || is_subscription_denied_) {
        throw broker_error(error_category::subscription_denied,
                           std::format("Permissions Violation for Subscription to \"{}\"", subject));
    }
    const bool has_error = natsConnection_GetLastError(handle, &error_text) != NATS_OK;
    throw broker_error(
        error_category::temporary,
        has_error ? error_text : natsStatus_GetText(flush_status == NATS_OK ? NATS_IO_ERROR : flush_status));
}

void nats_connection::enqueue_packet(packet outgoing) {
    {
        const std::scoped_lock lock(mutex_);
        send_queue_.push_back(std::move(outgoing));
    }
    state_changed_.notify_all();
}

void nats_connection::write_packets(const std::stop_token& stop) {
    for (;;) {
        std::unique_lock lock(mutex_);
        const auto has_ended = [this] { return is_subscription_complete_ || is_subscription_denied_; };
        state_changed_.wait(lock, stop, [&] { return has_ended() || !send_queue_.empty(); });
        if (has_ended() || send_queue_.empty()) return;
        const auto batch = std::exchange(send_queue_, {});
        lock.unlock();
        for (const auto& [subject, reply_to, bytes] : batch) {
            const auto size = static_cast<int>(bytes.size());
            // A failed publish leaves a gap in the channel's packet numbers, which closes the channel.
            if (reply_to.empty()) {
                natsConnection_Publish(handle_.get(), subject.c_str(), bytes.data(), size);
            } else {
                natsConnection_PublishRequest(handle_.get(), subject.c_str(), reply_to.c_str(), bytes.data(), size);
            }
        }
    }
}

void nats_connection::on_message(natsConnection* /*handle*/, natsSubscription* /*subscription*/, natsMsg* received,
                                 void* self) {
    const std::unique_ptr<natsMsg, void (*)(natsMsg*)> owner(received, natsMsg_Destroy);
    const char* reply_to = natsMsg_GetReply(received);
    const auto size = static_cast<std::size_t>(natsMsg_GetDataLength(received));
    static_cast<nats_connection*>(self)->listener_->on_packet(
        {natsMsg_GetSubject(received), reply_to == nullptr ? "" : reply_to,
         size == 0 ? std::string() : std::string(natsMsg_GetData(received), size)});
}

void nats_connection::on_subscription_complete(void* self) {
    auto& connection = *static_cast<nats_connection*>(self);
    // Notified under the lock, since `connection` may be destroyed as soon as that is released.
    const std::scoped_lock lock(connection.mutex_);
    connection.is_subscription_complete_ = true;
    connection.state_changed_.notify_all();
}

void nats_connection::on_async_error(natsConnection* handle, natsSubscription* /*subscription*/, natsStatus status,
                                     void* /*unused*/) {
    // The other errors close the connection, and `run` reports them.
    if (status != NATS_NOT_PERMITTED) return;
    auto& [mutex, connections] = get_registry();
    const std::scoped_lock lock(mutex);
    const auto entry = connections.find(handle);
    if (entry != connections.end()) entry->second->report_permission_violation(get_error_text(status));
}

void nats_connection::report_permission_violation(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (listener_ == nullptr) return;
    if (text.contains("for Subscription")) {
        // A reload of the broker's configuration has removed the subscription.
        is_subscription_denied_ = true;
        return state_changed_.notify_all();
    }
    // Every heartbeat repeats the violation.
    if (!std::exchange(has_logged_violation_, true)) spdlog::error("the broker reports: {}", text);
    listener_->on_publish_denied(text);
}

}  // namespace quadscope::relay
