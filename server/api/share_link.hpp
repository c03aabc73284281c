#pragma once

#include <functional>

#include "auth/access_policy.hpp"
#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::api {

/// The server's addresses, as far as it can detect them.
struct server_address_info {
    common::server_url local_url;
    bool is_in_container = false;
    /// Returns this machine's network address. Called for each link, since the address can change.
    std::function<std::optional<std::string>()> find_network_address;
};

/// Returns the result of `room.share`. `room` is empty for `main`.
protocol::json create_share_link(const auth::access_policy& access, const server_address_info& server,
                                 const std::optional<common::server_url>& page_url, const std::string& room,
                                 const std::string& watch_token);

}  // namespace quadscope::api
