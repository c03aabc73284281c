// What HTTP and WebSocket connections share.
#pragma once

#include <list>
#include <memory>
#include <optional>

#include "common/clock.hpp"
#include "resources/server_limits.hpp"

namespace quadscope::http {

using common::clock;

inline constexpr auto no_deadline = clock::time_point::max();
inline constexpr std::size_t read_chunk_bytes = 64 * resources::kibibyte;

/// Returns `base` plus the time that `bytes` take at `min_bytes_per_second`.
inline clock::duration compute_transfer_timeout(std::size_t bytes, clock::duration base) {
    constexpr double min_bytes_per_second = 64 * resources::kibibyte;
    return base + common::from_seconds(static_cast<double>(bytes) / min_bytes_per_second);
}

class shard;

/// A connection whose deadlines its shard checks. Beast's own timeouts miss a peer that never reads.
class connection {
public:
    virtual ~connection() = default;

    /// Called ten times a second, so that no connection needs its own timer.
    virtual void check_timeouts(clock::time_point now) = 0;
    /// The server is stopping.
    virtual void begin_shutdown() = 0;
    /// Closes the socket at once.
    virtual void abort_connection() = 0;

private:
    friend shard;
    std::list<std::shared_ptr<connection>>::iterator position_;
    std::optional<std::list<connection*>::iterator> pending_position_;
};

}  // namespace quadscope::http
