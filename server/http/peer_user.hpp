// Which user of this machine owns the other end of a loopback connection.
#pragma once

#include <boost/asio/generic/raw_protocol.hpp>
#include <optional>

#include "http/aliases.hpp"

namespace quadscope::http {

/// Asks the kernel through sock_diag(7), which takes constant time. Used by one thread.
class peer_user_lookup {
public:
    /// Throws boost::system::system_error if the kernel or a sandbox refuses the netlink socket.
    explicit peer_user_lookup(asio::io_context& context);

    /// Whether the open socket at `peer` that is connected to `local` belongs to this process's user or to root.
    bool is_server_user(const asio::ip::tcp::endpoint& peer, const asio::ip::tcp::endpoint& local);

private:
    asio::generic::raw_protocol::socket netlink_;
    std::optional<uid_t> server_uid_;  ///< Absent if the kernel reports other users under the same id.
};

}  // namespace quadscope::http
