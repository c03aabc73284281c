#include "http/listener.hpp"

#include <spdlog/spdlog.h>

#include <deque>
#include <format>
#include <numeric>
#include <thread>

#include "http/http_connection.hpp"
#include "http/peer_user.hpp"

namespace quadscope::http {
namespace {

using asio::ip::tcp;

std::string describe_listen_error(const error_code& error, const bind_address& address, std::uint16_t port) {
    if (error == asio::error::address_in_use) {
        return std::format("port {} is already in use; choose another with --port, or any free one with --port 0",
                           port);
    }
    if (error == boost::system::errc::address_not_available) {
        return std::format("--host must be an address of this machine, got {}", address.ip);
    }
    return std::format("can't listen on {} port {}: {}", address.ip, port, error.message());
}

}  // namespace

bind_address bind_address::resolve(const std::string& host) {
    asio::io_context context;
    error_code error;
    const auto endpoints = tcp::resolver(context).resolve(host, "0", tcp::resolver::numeric_service, error);
    if (error || host.empty()) {
        throw std::invalid_argument(
            std::format("--host must be an IP address or a name of this machine, got {}", protocol::quote(host)));
    }
    const auto v4 =
        std::ranges::find_if(endpoints, [](const auto& entry) { return entry.endpoint().address().is_v4(); });
    const auto address = (v4 == endpoints.end() ? endpoints.begin() : v4)->endpoint().address();
    return {address.to_string(), address.is_loopback(), address.is_unspecified()};
}

struct listener::impl {
    impl(api::backend& backend, unsigned threads) : server(backend), quota(backend.limits) {
        for (unsigned index = 0; index < threads; ++index) shards.emplace_back(server, quota);
        if (!server.access.is_open_to_server_user()) return;
        try {
            peer_users.emplace(loop.get_context());
        } catch (const boost::system::system_error& error) {
            spdlog::warn("can't identify local users, so control requires the token: {}", error.code().message());
        }
    }

    std::size_t count_connections() const {
        return std::accumulate(
            shards.begin(), shards.end(), std::size_t{0},
            [](std::size_t sum, const shard& each_shard) { return sum + each_shard.get_socket_count(); });
    }

    void accept() {
        auto& target = *std::ranges::min_element(shards, {}, &shard::get_socket_count);
        acceptor.async_accept(target.loop.get_context(), [this, &target](error_code error, tcp_socket socket) {
            if (error) return back_off(error);
            is_failing = false;
            assign_socket(target, std::move(socket));
            accept();
        });
    }

    void assign_socket(shard& target, tcp_socket socket) {
        const bool is_full = count_connections() >= server.limits.max_connections;
        error_code error;
        socket.set_option(tcp::no_delay(true), error);
        const auto remote = socket.remote_endpoint(error);
        if (error) return;
        const peer_info peer{remote.address(), peer_users && peer_users->is_server_user(remote, endpoint)};
        target.increment_socket_count();
        target.loop.post([this, &target, is_full, peer, accepted = std::move(socket)] mutable {
            if (is_full) target.evict_pending(server.limits.get_spare_connections() / shards.size());
            serve_http(target, std::move(accepted), peer);
        });
    }

    /// With no file descriptor left, an immediate retry would spin.
    void back_off(const error_code& error) {
        if (!std::exchange(is_failing, true)) spdlog::warn("can't accept connections for now: {}", error.message());
        loop.post_at(clock::now() + std::chrono::milliseconds(50), [this] { accept(); });
    }

    api::backend& server;
    connection_quota quota;
    std::deque<shard> shards;
    /// A dedicated thread, since a shard would accept only once per iteration over all its viewers.
    common::event_loop loop{"accept"};
    tcp::acceptor acceptor{loop.get_context()};
    tcp::endpoint endpoint;
    std::optional<peer_user_lookup> peer_users;
    bool is_failing = false;
};

listener::listener(api::backend& server, const bind_address& address, std::uint16_t port, unsigned threads)
    : impl_(std::in_place, server, threads) {
    try {
        impl_->acceptor = tcp::acceptor(impl_->loop.get_context(), {asio::ip::make_address(address.ip), port});
        impl_->endpoint = impl_->acceptor.local_endpoint();
    } catch (const boost::system::system_error& error) {
        throw std::runtime_error(describe_listen_error(error.code(), address, port));
    }
}

listener::~listener() {
    impl_->loop.stop();
    error_code ignored;
    impl_->acceptor.close(ignored);
    for (auto& each_shard : impl_->shards) each_shard.loop.post([&each_shard] { each_shard.begin_shutdown(); });
    const auto deadline = std::chrono::steady_clock::now() + 2 * impl_->server.limits.close_timeout;
    while (impl_->count_connections() > 0 && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    for (auto& each_shard : impl_->shards) each_shard.loop.stop();
    impl_->server.stop();
}

common::server_url listener::get_local_url() const {
    const auto address = impl_->endpoint.address();
    const auto host = address.is_unspecified() ? "localhost"
                      : address.is_v6()        ? '[' + address.to_string() + ']'
                                               : address.to_string();
    return {.server = {.host = host,
                       .port = impl_->endpoint.port(),
                       .is_loopback = address.is_unspecified() || address.is_loopback()}};
}

void listener::start() {
    impl_->loop.post([this] { impl_->accept(); });
}

}  // namespace quadscope::http
