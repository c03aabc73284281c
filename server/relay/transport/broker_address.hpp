#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <optional>
#include <string>
#include <vector>

namespace quadscope::relay {

using tcp_endpoint = boost::asio::ip::tcp::endpoint;

/// One URL of `--nats`.
struct broker_address {
    bool has_tls_scheme;
    std::string host, port;
    std::string display_url;  ///< Without credentials.
    std::string user;         ///< A token if there is no `password`.
    std::optional<std::string> password;
};

/// Parses comma-separated URLs. Throws std::invalid_argument, whose message holds no credentials.
std::vector<broker_address> parse_broker_urls(const std::string& urls);

/// Blocks for as long as the system's resolver does. Throws boost::system::system_error.
std::vector<tcp_endpoint> resolve_endpoints(const broker_address& address);

bool is_loopback(const tcp_endpoint& endpoint);

/// Shuts down each of this process's TCP connections to `peer`, which ends any read or write that is blocked on it.
/// The descriptors stay open for their owners to close.
void shut_down_connections(const tcp_endpoint& peer);

}  // namespace quadscope::relay
