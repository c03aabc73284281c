#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "api/backend.hpp"

namespace quadscope::http {

/// An address to listen on.
struct bind_address {
    std::string ip;
    bool is_loopback = false;
    bool is_any = false;

    /// Takes an IP address or a name. Throws std::invalid_argument.
    static bind_address resolve(const std::string& host);
};

/// Accepts connections and distributes them to its shards.
class listener {
public:
    /// Binds and listens. Throws std::runtime_error with a message for the user.
    listener(api::backend& server, const bind_address& address, std::uint16_t port, unsigned threads);
    /// Closes the connections, waits up to twice `close_timeout` for them, and stops the backend.
    ~listener();

    /// Returns the page's URL for a browser on this machine.
    common::server_url get_local_url() const;

    void start();

private:
    struct impl;
    std::indirect<impl> impl_;
};

}  // namespace quadscope::http
