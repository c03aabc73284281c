#pragma once

#include <expected>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "resources/server_limits.hpp"

namespace quadscope::http {

/// Counts the connections that have been admitted, in all and for each client address. Thread-safe.
class connection_quota {
    using address_counts = std::map<std::string, std::size_t>;

    struct slot_releaser {
        void operator()(connection_quota* quota) const;
        address_counts::iterator address;
    };

public:
    /// Counts for one connection until it is destroyed.
    using slot = std::unique_ptr<connection_quota, slot_releaser>;

    explicit connection_quota(const resources::server_limits& limits) : limits_(limits) {}

    /// Returns the message for the client if a limit is reached. A controller has spare connections, and no limit for
    /// its address.
    std::expected<slot, std::string> acquire_slot(const std::string& client_address, bool is_controller);

private:
    const resources::server_limits& limits_;
    std::mutex mutex_;
    std::size_t total_count_ = 0;
    address_counts counts_;
};

}  // namespace quadscope::http
