#include "protocol/rpc/json_rpc.hpp"

#include <format>
#include <utility>

#include "protocol/rpc/json_prescan.hpp"

namespace quadscope::protocol {
namespace {

std::string truncate_text(std::string text, std::size_t max_size) {
    if (text.size() > max_size) text.replace(max_size, std::string::npos, "...");
    return text;
}

}  // namespace

error_code get_error_code(common::error_kind kind) {
    using enum common::error_kind;
    switch (kind) {
        case invalid_json:
            return error_code::not_json;
        case invalid_request:
            return error_code::bad_request;
        case invalid_argument:
            return error_code::bad_params;
        case unsupported:
            return error_code::unknown_method;
        case unauthorized:
            return error_code::unauthorized;
        case origin_unavailable:
            return error_code::origin_unavailable;
        case internal:
            return error_code::internal;
        case message_too_large:
        case result_too_large:
        case call_rate_exceeded:
        case server_busy:
        case too_many_rooms:
        case memory_budget_exceeded:
            return error_code::limit_exceeded;
    }
    std::unreachable();
}

json parse_message(std::string_view text, std::size_t max_depth) {
    return parse_message(text, max_depth, prescan_json(text));
}

json parse_call_ids(std::string_view text, std::size_t max_depth, std::size_t max_calls) {
    if (const auto prescan = prescan_json(text); prescan.depth > max_depth || prescan.element_count > max_calls)
        return nullptr;
    int call_depth = 0;
    const auto keeps_value = [&](int depth, json::parse_event_t event, const json& value) {
        if (depth == 0 && event == json::parse_event_t::array_start) call_depth = 1;
        if (depth <= call_depth) return event != json::parse_event_t::array_start || depth == 0;
        return depth == call_depth + 1 &&
               (event == json::parse_event_t::key ? value == "id" : event == json::parse_event_t::value);
    };
    try {
        return json::parse(text, keeps_value, /*allow_exceptions=*/false);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

json parse_message(std::string_view text, std::size_t max_depth, const json_prescan& prescan) {
    if (prescan.depth > max_depth) {
        throw common::request_error(common::error_kind::invalid_request,
                                    std::format("the message is nested deeper than the limit of {} levels", max_depth));
    }
    try {
        return json::parse(text);
    } catch (const json::exception& error) {
        const std::string_view reason = error.what();
        const auto after_exception_name = reason.substr(reason.find(' ') + 1);
        throw common::request_error(
            common::error_kind::invalid_json,
            "the message is not JSON: " + truncate_text(std::string(after_exception_name), 200));
    }
}

request read_request(json call) {
    request result;
    const auto reject_request = [&](std::string_view rule, const json& actual) {
        if (!result.id) result.id = json();
        result.error.emplace(common::error_kind::invalid_request, std::format("{}, got {}", rule, quote(actual)));
        return std::move(result);
    };
    if (!call.is_object()) return reject_request("a call must be an object", call);
    if (const auto id = call.find("id"); id != call.end()) {
        if (id->is_structured() || id->is_boolean())
            return reject_request("id must be a string, a number or null", *id);
        result.id = std::move(*id);
    }
    if (const auto& version = call["jsonrpc"]; version != "2.0")
        return reject_request(R"(jsonrpc must be "2.0")", version);
    auto& method = call["method"];
    if (!method.is_string()) return reject_request("method must be a string", method);
    result.method = std::move(method.get_ref<std::string&>());
    result.params = std::move(call["params"]);
    // Many clients write "no parameters" as null or [].
    if (result.params.empty()) result.params = json::object();
    return result;
}

std::string to_text(const json& value) {
    return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string quote(const json& value) {
    return truncate_text(to_text(value), 100);
}

std::string format_request(const json& id, std::string_view method, const json& params) {
    return to_text({{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}});
}

std::string format_notification(std::string_view method, std::string_view params) {
    return std::format(R"({{"jsonrpc":"2.0","method":"{}","params":{}}})", method, params);
}

std::string format_result(const json& id, std::string result) {
    result.insert(0, std::format(R"({{"jsonrpc":"2.0","id":{},"result":)", to_text(id)));
    result += '}';
    return result;
}

std::string format_error(const json& id, const common::request_error& error) {
    return to_text({{"jsonrpc", "2.0"},
                    {"id", id},
                    {"error", {{"code", std::to_underlying(get_error_code(error.kind))}, {"message", error.what()}}}});
}

}  // namespace quadscope::protocol
