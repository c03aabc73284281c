#include "relay/transport/broker_address.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <boost/algorithm/string.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/url.hpp>
#include <filesystem>

namespace quadscope::relay {
namespace {

broker_address parse_broker_url(const std::string& text) {
    const auto url = boost::urls::parse_uri(text);
    if (!url || (url->scheme() != "nats" && url->scheme() != "tls") || url->encoded_host().empty() ||
        url->encoded_resource().size() > 1 || (url->has_port() && url->port_number() == 0)) {
        throw std::invalid_argument(
            "--nats must be a URL such as nats://host:4222 or tls://user:password@host, with any of / ? # @ , % in "
            "the credentials percent-encoded");
    }
    // libnats puts them into JSON as they are.
    if (url->userinfo().find_first_of("\"\\") != std::string::npos) {
        throw std::invalid_argument("the credentials of --nats must not contain a double quote or a backslash");
    }
    return {.has_tls_scheme = url->scheme() == "tls",
            .host = url->host_address(),
            .port = url->has_port() ? std::string(url->port()) : "4222",
            .display_url = "nats://" + std::string(url->encoded_host_and_port()),
            .user = url->user(),
            .password = url->has_password() ? std::optional(url->password()) : std::nullopt};
}

bool is_connected_to(int descriptor, const tcp_endpoint& peer) {
    tcp_endpoint actual;
    auto size = static_cast<socklen_t>(actual.capacity());
    return getpeername(descriptor, actual.data(), &size) == 0 && actual.data()->sa_family == peer.data()->sa_family &&
           actual == peer;
}

}  // namespace

std::vector<broker_address> parse_broker_urls(const std::string& urls) {
    std::vector<std::string> parts;
    boost::split(parts, urls, [](char character) { return character == ','; });
    std::vector<broker_address> addresses;
    addresses.reserve(parts.size());
    for (const auto& part : parts) addresses.push_back(parse_broker_url(boost::trim_copy(part)));
    return addresses;
}

std::vector<tcp_endpoint> resolve_endpoints(const broker_address& address) {
    namespace ip = boost::asio::ip;
    boost::asio::io_context context;
    std::vector<tcp_endpoint> endpoints;
    for (const auto& entry :
         ip::tcp::resolver(context).resolve(address.host, address.port, ip::tcp::resolver::numeric_service)) {
        auto host = entry.endpoint().address();
        if (host.is_v6() && host.to_v6().is_v4_mapped()) host = ip::make_address_v4(ip::v4_mapped, host.to_v6());
        // Linux connects an unspecified address, which nats-server prints as its own, to loopback.
        if (host.is_unspecified()) host = ip::make_address(host.is_v4() ? "127.0.0.1" : "::1");
        endpoints.emplace_back(host, entry.endpoint().port());
    }
    return endpoints;
}

bool is_loopback(const tcp_endpoint& endpoint) {
    return endpoint.address().is_loopback();
}

void shut_down_connections(const tcp_endpoint& peer) {
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", error)) {
        const int descriptor = std::stoi(entry.path().filename());
        if (!is_connected_to(descriptor, peer)) continue;
        // The owner may close `descriptor` at any time and its number be reused, so check and use a duplicate.
        const int duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
        if (duplicate < 0) continue;
        if (is_connected_to(duplicate, peer)) shutdown(duplicate, SHUT_RDWR);
        close(duplicate);
    }
}

}  // namespace quadscope::relay
