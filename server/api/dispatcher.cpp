#include "api/dispatcher.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "protocol/rpc/text_format.hpp"

namespace quadscope::api {
namespace {

using common::error_kind;
using common::expected;
using common::make_error;

/// Pairs each definition of the call schema with its handler. Throws std::logic_error if either has no counterpart.
std::vector<method_definition> build_method_table() {
    std::vector<method_handler> handlers;
    for (const auto list : {list_registry_handlers, list_room_handlers, list_command_handlers, list_query_handlers,
                            list_tuner_handlers, list_stream_handlers}) {
        handlers.append_range(list());
    }
    std::vector<method_definition> methods;
    for (auto& [method, params] : protocol::list_call_definitions()) {
        const auto found = std::ranges::find(handlers, method, &method_handler::method);
        if (found == handlers.end()) throw std::logic_error(std::format("the method {} has no handler", method));
        methods.push_back({*found, std::move(params)});
        handlers.erase(found);
    }
    if (!handlers.empty())
        throw std::logic_error(std::format("calls.schema.json has no method {}", handlers.front().method));
    return methods;
}

const std::vector<method_definition>& list_methods() {
    static const auto table = build_method_table();
    return table;
}

std::string_view get_method_name(const method_definition& method) {
    return method.handler.method;
}

expected<> consume_rate_limit(common::rate_limiter& limiter, double rate, error_kind kind,
                              std::string_view resource_name) {
    const auto now = common::clock::now();
    if (!limiter.is_available(now)) {
        return make_error(kind,
                          std::format("too many {}: without control the limit is {} a second", resource_name, rate));
    }
    limiter.consume(1, rate, now);
    return {};
}

expected<> check_reply_rate(const client_context& client) {
    if (client.has_access(auth::access_level::control_main) ||
        client.rate_limiters.reply_bytes.is_available(common::clock::now()))
        return {};
    return make_error(
        error_kind::server_busy,
        std::format("reply rate exceeded: without control, replies are limited to {} MiB a second; try again shortly",
                    client.get_limits().reply_byte_rate / resources::mebibyte));
}

/// Checks the envelope and the client's rates. `method` is null if it is unknown.
expected<> admit_call(client_context& client, const method_definition* method, const protocol::request& call) {
    if (call.error) return std::unexpected(*call.error);
    const auto& limits = client.get_limits();
    if (method == nullptr || !method->handler.is_out_of_band) {
        if (auto result = consume_rate_limit(client.rate_limiters.calls, limits.call_rate,
                                             error_kind::call_rate_exceeded, "calls");
            !result)
            return result;
        client.server.metrics.calls.Increment();
    }
    if (method == nullptr) {
        return make_error(
            error_kind::unsupported,
            std::format("there is no method {}; the methods are {}", protocol::quote(call.method),
                        protocol::join_values(list_methods() | std::views::transform(get_method_name), ", ")));
    }
    if (method->handler.creates_room)
        return consume_rate_limit(client.rate_limiters.rooms, limits.room_rate, error_kind::too_many_rooms,
                                  "new rooms");
    return method->handler.has_large_result ? check_reply_rate(client) : expected<>();
}

/// Checks the access level, the transport and the parameters.
expected<> check_call(const client_context& client, const method_definition& method, const json& params) {
    const auto& handler = method.handler;
    if (auto access = client.check_access(handler.required_level, handler.method); !access) return access;
    if (handler.handle_on_socket != nullptr && !client.is_socket) {
        return make_error(error_kind::unsupported, std::format("{} needs the WebSocket, /ws", handler.method));
    }
    if (!handler.is_out_of_band && client.has_access(auth::access_level::watch)) client.room->record_activity();
    if (!params.is_object()) return std::unexpected(protocol::make_params_type_error(params));
    return method.params.validate(params, "params", handler.method);
}

std::string format_result_reply(const std::optional<json>& id, std::string result) {
    return id ? protocol::format_result(*id, std::move(result)) : std::string();
}

std::string run_socket_call(client_context& client, const method_definition& method, const protocol::request& call) {
    const auto checked =
        admit_call(client, &method, call).and_then([&] { return check_call(client, method, call.params); });
    if (!checked) return reject_call(client.server, call.id, checked.error());
    std::string reply;
    client.is_wake_suppressed = true;
    try {
        reply =
            format_result_reply(call.id, method.handler.handle_on_socket(client, protocol::param_reader(call.params)));
    } catch (const std::exception&) {
        reply = format_exception_reply(client.server, call.id);
    }
    client.is_wake_suppressed = false;
    return reply;
}

}  // namespace

const method_definition* find_method(std::string_view name) {
    const auto found = std::ranges::find(list_methods(), name, get_method_name);
    return found == list_methods().end() ? nullptr : &*found;
}

task<std::string> run_call(client_context& client, protocol::request call) {
    try {
        const auto* const method = find_method(call.method);
        if (method != nullptr && method->handler.handle_on_socket != nullptr)
            co_return run_socket_call(client, *method, call);
        if (const auto admitted = admit_call(client, method, call); !admitted)
            co_return reject_call(client.server, call.id, admitted.error());
        co_return co_await client.server.dispatch_call(client, *method, call);
    } catch (const std::exception&) {
        co_return format_exception_reply(client.server, call.id);
    }
}

std::string run_out_of_band_call(client_context& client, const protocol::request& call) {
    return run_socket_call(client, *find_method(call.method), call);
}

task<std::string> run_local_call(client_context& client, const method_definition& method, protocol::request& call) {
    if (const auto checked = check_call(client, method, call.params); !checked)
        co_return reject_call(client.server, call.id, checked.error());
    co_return format_result_reply(call.id, co_await method.handler.handle(client, call));
}

std::string reject_call(backend& server, const std::optional<json>& id, const common::request_error& error) {
    server.metrics.count_rejection(error.kind);
    return id ? protocol::format_error(*id, error) : std::string();
}

std::string format_exception_reply(backend& server, const std::optional<json>& id) {
    const auto error = server.metrics.count_exception();
    return id ? protocol::format_error(*id, error) : std::string();
}

}  // namespace quadscope::api
