// The address under which a client's connections and guest rooms are counted.
#pragma once

#include <boost/asio/ip/address.hpp>
#include <string>
#include <string_view>

namespace quadscope::http {

/// Returns an IPv4 address, or the /64 network of an IPv6 address, since one host has all of that. `forwarded_for` is
/// the last X-Forwarded-For header, or empty. Its last entry, which the proxy added, replaces a peer that is on this
/// machine or a private network.
std::string get_client_address(const boost::asio::ip::address& peer, std::string_view forwarded_for);

}  // namespace quadscope::http
