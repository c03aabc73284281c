// What `run_serve` and `run_edge` share.
#pragma once

#include "cli/commands.hpp"
#include "cli/stop_signal.hpp"
#include "http/listener.hpp"

namespace quadscope::cli {

/// Sets up the logger, signal handling and the open file limit for a server. Construct it before any thread.
class server_process {
public:
    explicit server_process(const network_options& options);

    /// Returns options with the allowed hosts set, and no tokens.
    auth::access_options get_access_options() const;

    /// The default limits, fitted to the memory and the open files that this process may use.
    resources::server_limits get_limits() const;

    /// Binds the port. Throws std::runtime_error.
    std::unique_ptr<http::listener> listen(api::backend& server) const;

    /// Starts accepting connections, prints `startup_line`, and returns on SIGINT or SIGTERM.
    void run(http::listener& listener, const api::backend& server, const std::string& startup_line) const;

private:
    const network_options& options_;
    mutable stop_signal stop_signal_;
    std::size_t open_file_limit_;
    http::bind_address address_;
};

}  // namespace quadscope::cli
