#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <cstdint>
#include <string>
#include <vector>

#include "common/request_error.hpp"

namespace quadscope::resources {

/// The only metric label. It is an enum, so user input can't become a label value.
enum class rejection_reason : std::uint8_t {
    host,
    origin,
    token,
    bad_call,
    message_size,
    call_rate,
    reply_rate,
    result_size,
    rooms,
    connections,
    deadline,
    origin_lost,
    memory,
};

/// Thread-safe.
class server_metrics {
    prometheus::Registry registry_;
    std::vector<prometheus::Counter*> rejection_counters_;

public:
    server_metrics();

    void count_rejection(rejection_reason reason) {
        rejection_counters_[static_cast<std::size_t>(reason)]->Increment();
    }
    void count_rejection(common::error_kind kind);
    /// Counts the current exception, and returns the error to send to the client.
    common::request_error count_exception();
    std::string serialize(std::size_t reserved_memory_bytes, std::size_t memory_limit_bytes) const;

    prometheus::Gauge &connections, &viewers, &rooms, &edges;
    prometheus::Counter &calls, &frames_sent, &frames_dropped, &frame_bytes;
    prometheus::Histogram &tick_seconds, &encode_seconds;
};

}  // namespace quadscope::resources
