#include "resources/server_metrics.hpp"

#include <prometheus/text_serializer.h>

#include "common/internal_error.hpp"

namespace quadscope::resources {
namespace {

prometheus::Gauge& add_gauge(prometheus::Registry& registry, const char* name, const char* help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add({});
}

prometheus::Family<prometheus::Counter>& add_counter_family(prometheus::Registry& registry, const char* name,
                                                            const char* help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

prometheus::Histogram& add_duration_histogram(prometheus::Registry& registry, const char* name, const char* help) {
    // 0.0167 is the length of a tick.
    const prometheus::Histogram::BucketBoundaries seconds{0.0001, 0.0005, 0.002, 0.008, 0.0167, 0.05, 0.25, 1};
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry).Add({}, seconds);
}

rejection_reason get_rejection_reason(common::error_kind kind) {
    using enum common::error_kind;
    switch (kind) {
        case unauthorized:
            return rejection_reason::token;
        case origin_unavailable:
            return rejection_reason::origin_lost;
        case message_too_large:
            return rejection_reason::message_size;
        case result_too_large:
            return rejection_reason::result_size;
        case call_rate_exceeded:
            return rejection_reason::call_rate;
        case server_busy:
            return rejection_reason::reply_rate;
        case too_many_rooms:
            return rejection_reason::rooms;
        case memory_budget_exceeded:
            return rejection_reason::memory;
        default:
            return rejection_reason::bad_call;
    }
}

}  // namespace

server_metrics::server_metrics()
    : connections(add_gauge(registry_, "quadscope_connections", "Open HTTP and WebSocket connections.")),
      viewers(add_gauge(registry_, "quadscope_viewers", "Streams, in all rooms.")),
      rooms(add_gauge(registry_, "quadscope_rooms", "Rooms, main included.")),
      edges(add_gauge(registry_, "quadscope_edges", "Edges linked to this origin.")),
      calls(add_counter_family(registry_, "quadscope_calls_total", "Calls, except stream.ack and view.set.").Add({})),
      frames_sent(add_counter_family(registry_, "quadscope_frames_sent_total", "Frames sent.").Add({})),
      frames_dropped(add_counter_family(registry_, "quadscope_frames_dropped_total",
                                        "Frames dropped because a viewer was too slow.")
                         .Add({})),
      frame_bytes(add_counter_family(registry_, "quadscope_frame_bytes_total", "Bytes of the frames sent.").Add({})),
      tick_seconds(
          add_duration_histogram(registry_, "quadscope_tick_seconds", "Time to step, build and query, in all rooms.")),
      encode_seconds(
          add_duration_histogram(registry_, "quadscope_encode_seconds", "Time to encode one view's frame.")) {
    auto& family =
        add_counter_family(registry_, "quadscope_refusals_total", "Refused requests, calls and connections.");
    // In the order of `rejection_reason`.
    for (const char* reason : {"host", "origin", "token", "bad_call", "message_size", "call_rate", "reply_rate",
                               "result_size", "rooms", "connections", "deadline", "origin_lost", "memory"}) {
        rejection_counters_.push_back(&family.Add({{"cause", reason}}));
    }
}

void server_metrics::count_rejection(common::error_kind kind) {
    count_rejection(get_rejection_reason(kind));
}

common::request_error server_metrics::count_exception() {
    try {
        throw;
    } catch (const common::request_error& error) {
        count_rejection(error.kind);
        return error;
    } catch (const std::exception& error) {
        return {common::error_kind::internal,
                "the server failed: " + common::report_internal_error("a request", error)};
    }
}

std::string server_metrics::serialize(std::size_t reserved_memory_bytes, std::size_t memory_limit_bytes) const {
    // These values are stored elsewhere, and sampled on each scrape.
    prometheus::Registry samples;
    add_gauge(samples, "quadscope_memory_reserved_bytes", "Bytes reserved in the memory budget.")
        .Set(static_cast<double>(reserved_memory_bytes));
    add_gauge(samples, "quadscope_memory_limit_bytes", "The memory budget.")
        .Set(static_cast<double>(memory_limit_bytes));
    add_counter_family(samples, "quadscope_internal_errors_total",
                       "Failures of the server itself, each of which is logged.")
        .Add({})
        .Increment(static_cast<double>(common::get_internal_error_count()));
    const prometheus::TextSerializer serializer;
    return serializer.Serialize(registry_.Collect()) + serializer.Serialize(samples.Collect());
}

}  // namespace quadscope::resources
