// The limits of the server, apart from the ranges in the call schema. docs/access.md has the same table.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "scenes/parameters.hpp"

namespace quadscope::resources {

inline constexpr std::size_t kibibyte = 1024, mebibyte = 1024 * kibibyte;
inline constexpr double no_rate_limit = std::numeric_limits<double>::infinity();
inline constexpr std::int64_t no_count_limit = scenes::no_item_limit;

/// Rates are per second and per connection, and allow a burst of one second's worth.
struct client_limits {
    std::size_t max_message_bytes;
    std::size_t max_upload_bytes;
    std::size_t max_batch_calls;
    std::int64_t max_result_ids;         ///< The maximum of the parameters `limit` and `k`.
    std::size_t max_concurrent_tunings;  ///< Total for all clients with these limits.
    std::size_t max_tuned_items;
    double call_rate;
    double reply_byte_rate;
    double room_rate;
    /// Above this rate, reads are throttled. A message counts as at least `min_message_cost_bytes`.
    double input_byte_rate;
};

struct room_limits {
    std::size_t max_rooms;
    std::int64_t max_items;
    std::chrono::milliseconds idle_timeout;  ///< The room expires this long after its last use.
    bool has_guest_limits = false;           ///< On its scene's parameters.
};

struct server_limits {
    client_limits controller{.max_message_bytes = 32 * mebibyte,
                             .max_upload_bytes = 512 * mebibyte,
                             .max_batch_calls = 10'000,
                             .max_result_ids = no_count_limit,
                             .max_concurrent_tunings = 4,
                             .max_tuned_items = no_count_limit,
                             .call_rate = no_rate_limit,
                             .reply_byte_rate = no_rate_limit,
                             .room_rate = no_rate_limit,
                             .input_byte_rate = no_rate_limit};
    client_limits watcher{.max_message_bytes = 64 * kibibyte,
                          .max_upload_bytes = 8 * mebibyte,
                          .max_batch_calls = 1'000,
                          .max_result_ids = 10'000,
                          .max_concurrent_tunings = 2,
                          .max_tuned_items = 1'000'000,
                          .call_rate = 200,
                          .reply_byte_rate = 4 * mebibyte,
                          .room_rate = 10,
                          .input_byte_rate = mebibyte};
    room_limits full_room{.max_rooms = 1'000, .max_items = no_count_limit, .idle_timeout = std::chrono::hours(24)};
    room_limits guest_room{
        .max_rooms = 100, .max_items = 50'000, .idle_timeout = std::chrono::minutes(10), .has_guest_limits = true};

    std::size_t memory_bytes = std::numeric_limits<std::size_t>::max();  ///< The budget: see --memory-limit.
    std::size_t max_connections = 12'000;
    std::size_t max_header_bytes = 16 * kibibyte;
    std::size_t max_json_depth = 32;
    std::size_t max_snapshot_items = 250'000;
    std::size_t min_message_cost_bytes = 512;

    // Backpressure: a connection that exceeds one of these is paused until it is below it again.
    std::size_t max_queued_messages = 1'024;
    std::size_t max_unsent_reply_bytes = 256 * kibibyte;

    /// Above this size of one batch's reply, or of all watchers' unsent replies, calls with large responses are
    /// rejected.
    std::size_t max_buffered_reply_bytes = 256 * mebibyte;
    /// Total for all watchers' uploads in progress.
    std::size_t max_buffered_upload_bytes = 256 * mebibyte;

    // Fractions of one core.
    double guest_rooms_cpu_share = 0.5;
    double low_priority_encode_cpu_share = 0.5;
    double watcher_calls_cpu_share = 0.25;

    std::chrono::milliseconds suspend_delay = std::chrono::seconds(60);
    std::chrono::milliseconds stall_timeout = std::chrono::seconds(30);
    std::chrono::milliseconds request_header_timeout = std::chrono::seconds(10);
    std::chrono::milliseconds request_body_timeout = std::chrono::seconds(30);
    std::chrono::milliseconds ping_interval = std::chrono::seconds(10);
    std::chrono::milliseconds peer_timeout = std::chrono::seconds(30);
    std::chrono::milliseconds write_timeout = std::chrono::seconds(30);
    std::chrono::milliseconds close_timeout = std::chrono::seconds(1);

    /// Returns the total for the rooms, uploads, messages and replies of all clients without control of `main`.
    std::size_t get_guest_memory_bytes() const { return std::min(memory_bytes / 4, 512 * mebibyte); }
    /// Leaves a twelfth of the connections to other addresses.
    std::size_t get_connections_per_address() const { return max_connections - max_connections / 12; }
    /// Beyond `max_connections`, this many may be open for controllers, and as many again that have not sent a request.
    std::size_t get_spare_connections() const { return max_connections / 24; }
    /// Allows one room for each student of a class behind one NAT address, and leaves some for other addresses.
    std::size_t get_guest_rooms_per_address() const {
        constexpr std::size_t classroom_size = 60;
        return std::max(std::min(guest_room.max_rooms, classroom_size), guest_room.max_rooms / 2);
    }
};

}  // namespace quadscope::resources
