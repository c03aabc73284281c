#include "api/rpc_message.hpp"

#include <format>

#include "api/dispatcher.hpp"
#include "protocol/rpc/json_prescan.hpp"

namespace quadscope::api {
namespace {

using common::error_kind;
using common::request_error;

/// Parsing a longer message would block the thread's other sockets.
constexpr std::size_t max_inline_parse_bytes = 64 * resources::kibibyte;
/// Up to this total, a connection's queued messages are not counted in the memory budget.
constexpr std::size_t max_unreserved_message_bytes = 2 * resources::kibibyte;
/// A map node with its key and value, or an empty object with its share of an array that doubles.
constexpr std::size_t bytes_per_parsed_value = 96;
/// After this many calls, a batch yields to the thread's other sockets.
constexpr int max_calls_per_yield = 64;

rpc_message reject_calls(std::string_view text, const resources::server_limits& limits, const request_error& error) {
    auto calls = protocol::parse_call_ids(text, limits.max_json_depth, limits.controller.max_batch_calls);
    rpc_message rejected{.bytes = text.size(), .is_batch = calls.is_array()};
    for (const auto& call : rejected.is_batch ? std::move(calls) : json::array({std::move(calls)})) {
        // A notification gets no reply.
        const auto id = !call.is_object()     ? std::optional(json())
                        : call.contains("id") ? std::optional(call["id"])
                                              : std::nullopt;
        rejected.calls.push_back({.id = id, .error = error});
    }
    return rejected;
}

/// With a null `budget`, no memory is reserved.
rpc_message parse_message(std::string_view text, backend& server, const resources::client_limits& client_limits,
                          std::shared_ptr<resources::memory_budget> budget) {
    rpc_message parsed{.bytes = text.size()};
    try {
        const auto shape = protocol::prescan_json(text);
        if (shape.element_count > client_limits.max_batch_calls) {
            throw request_error(error_kind::result_too_large,
                                std::format("a batch is limited to {} calls, got {}", client_limits.max_batch_calls,
                                            shape.element_count));
        }
        if (budget && shape.depth <= server.limits.max_json_depth) {
            parsed.memory = std::make_shared<resources::memory_reservation>(std::move(budget));
            parsed.memory->resize(2 * text.size() + bytes_per_parsed_value * shape.value_count, "the message");
        }
        auto value = protocol::parse_message(text, server.limits.max_json_depth, shape);
        if (!value.is_array()) {
            parsed.calls.push_back(protocol::read_request(std::move(value)));
            return parsed;
        }
        if (value.empty())
            throw request_error(error_kind::invalid_request, "a batch must hold at least one call, got []");
        parsed.is_batch = true;
        for (auto& call : value) parsed.calls.push_back(protocol::read_request(std::move(call)));
    } catch (const request_error& error) {
        if (error.kind == error_kind::memory_budget_exceeded) return reject_calls(text, server.limits, error);
        parsed.calls.push_back({.id = json(), .error = error});
    } catch (const std::bad_alloc&) {
        parsed = {};
        return reject_calls(text, server.limits, server.metrics.count_exception());
    }
    return parsed;
}

void charge_reply(const client_context& client, const std::string& text) {
    client.rate_limiters.reply_bytes.consume(static_cast<double>(text.size()), client.get_limits().reply_byte_rate,
                                             common::clock::now());
}

void append_batch_reply(std::string& batch_reply, std::string_view text) {
    if (text.empty()) return;
    // With the closing bracket, so that nothing can fail after the first append.
    batch_reply.reserve(batch_reply.size() + text.size() + 2);
    batch_reply += batch_reply.empty() ? '[' : ',';
    batch_reply += text;
}

task<std::string> run_batch(client_context& client, std::vector<protocol::request>& calls) {
    const auto max_bytes = client.server.limits.max_buffered_reply_bytes;
    std::string batch_reply;
    for (int call_count = 0; auto& call : calls) {
        if (++call_count % max_calls_per_yield == 0) co_await common::yield_to_loop();
        const auto id = call.id;
        if (batch_reply.size() > max_bytes) {
            call.error.emplace(error_kind::result_too_large,
                               std::format("a batch's reply is limited to {} MiB", max_bytes / resources::mebibyte));
        }
        const auto text = co_await run_call(client, std::move(call));
        charge_reply(client, text);
        try {
            append_batch_reply(batch_reply, text);
        } catch (const std::bad_alloc&) {
            append_batch_reply(batch_reply, format_exception_reply(client.server, id));
        }
    }
    if (!batch_reply.empty()) batch_reply += ']';
    co_return batch_reply;
}

/// Returns null for an empty `reply`. Any other counts toward the memory budget until it has been sent.
std::shared_ptr<const std::string> share_reply(const client_context& client, std::string reply) {
    if (reply.empty()) return nullptr;
    auto text = std::make_shared<const std::string>(std::move(reply));
    return client.has_access(auth::access_level::control_main)
               ? resources::count_toward_budget(std::move(text), client.server.memory)
               : client.server.count_as_unsent(std::move(text));
}

}  // namespace

rpc_message read_message(client_context& client, std::string_view text, std::size_t queued_bytes) {
    const auto& limits = client.server.limits;
    client.rate_limiters.input_bytes.consume(static_cast<double>(std::max(text.size(), limits.min_message_cost_bytes)),
                                             client.get_limits().input_byte_rate, common::clock::now());
    if (text.size() <= max_inline_parse_bytes) {
        const bool is_small = queued_bytes + text.size() <= max_unreserved_message_bytes;
        return parse_message(text, client.server, client.get_limits(), is_small ? nullptr : client.get_memory_budget());
    }
    try {
        return {.bytes = text.size(), .unparsed = std::string(text), .is_parsed = false};
    } catch (const std::bad_alloc&) {
        return reject_calls(text, limits, client.server.metrics.count_exception());
    }
}

task<> parse_on_worker(const client_context& client, rpc_message& message) {
    // By value, since a call of the client may change its limits meanwhile.
    auto parse = [text = std::exchange(message.unparsed, {}), &server = client.server, &limits = client.get_limits(),
                  budget = client.get_memory_budget()] mutable {
        return parse_message(std::exchange(text, {}), server, limits, budget);
    };
    message = co_await common::run_on(client.select_worker(), std::move(parse));
}

task<std::shared_ptr<const std::string>> run_message(client_context& client, rpc_message& message) {
    if (message.is_batch) co_return share_reply(client, co_await run_batch(client, message.calls));
    auto reply = co_await run_call(client, std::move(message.calls.front()));
    charge_reply(client, reply);
    co_return share_reply(client, std::move(reply));
}

std::optional<std::shared_ptr<const std::string>> try_run_out_of_band(client_context& client,
                                                                      const rpc_message& message) {
    if (!message.is_parsed || message.is_batch) return std::nullopt;
    const auto* const method = find_method(message.calls.front().method);
    if (method == nullptr || !method->handler.is_out_of_band) return std::nullopt;
    auto reply = run_out_of_band_call(client, message.calls.front());
    if (!reply.empty()) charge_reply(client, reply);
    return share_reply(client, std::move(reply));
}

task<std::shared_ptr<const std::string>> answer_message(client_context& client, std::string_view text) {
    auto message = read_message(client, text);
    if (!message.is_parsed) co_await parse_on_worker(client, message);
    co_return co_await run_message(client, message);
}

request_error reject_oversized_message(const client_context& client) {
    client.server.metrics.count_rejection(error_kind::message_too_large);
    return {
        error_kind::message_too_large,
        std::format("a message is limited to {} bytes{}", client.get_limits().max_message_bytes,
                    client.has_access(auth::access_level::control_main) ? "" : " without control of the main room")};
}

}  // namespace quadscope::api
