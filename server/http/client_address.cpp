#include "http/client_address.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <boost/asio/ip/network_v6.hpp>

namespace quadscope::http {
namespace {

namespace ip = boost::asio::ip;

ip::address unmap_ipv4(const ip::address& address) {
    return address.is_v6() && address.to_v6().is_v4_mapped() ? ip::make_address_v4(ip::v4_mapped, address.to_v6())
                                                             : address;
}

/// Loopback, the ranges of RFC 1918, and fc00::/7.
bool is_private_address(const ip::address& address) {
    if (address.is_loopback()) return true;
    if (address.is_v6()) return (address.to_v6().to_bytes()[0] & 0xfeU) == 0xfc;
    const auto bytes = address.to_v4().to_bytes();
    return bytes[0] == 10 || (bytes[0] == 172 && (bytes[1] & 0xf0U) == 16) || (bytes[0] == 192 && bytes[1] == 168);
}

}  // namespace

std::string get_client_address(const ip::address& peer, std::string_view forwarded_for) {
    auto client = unmap_ipv4(peer);
    if (!forwarded_for.empty() && is_private_address(client)) {
        const auto last_entry = boost::trim_copy(std::string(forwarded_for.substr(forwarded_for.rfind(',') + 1)));
        boost::system::error_code error;
        const auto forwarded = ip::make_address(last_entry, error);
        if (!error) client = unmap_ipv4(forwarded);
    }
    constexpr unsigned short host_prefix_bits = 64;
    return client.is_v4() ? client.to_string()
                          : ip::make_network_v6(client.to_v6(), host_prefix_bits).network().to_string();
}

}  // namespace quadscope::http
