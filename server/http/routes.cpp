#include "http/routes.hpp"

#include <algorithm>
#include <boost/url.hpp>
#include <format>
#include <map>

#include "http/static_assets.hpp"
#include "scenes/registry.hpp"

namespace quadscope::http {
namespace {

using auth::access_level;
using resources::rejection_reason;
using kind = route_match::kind;

constexpr std::string_view content_security_policy =
    "default-src 'self'; img-src 'self' data: blob:; connect-src 'self' ws: wss:; base-uri 'none'";

const static_asset* find_static_asset(std::string_view name) {
    const auto files = list_static_assets();
    const auto found = std::ranges::find(files, name.empty() ? "index.html" : name, &static_asset::name);
    return found == files.end() ? nullptr : &*found;
}

response make_asset_response(const static_asset& file, const request_header& request) {
    static const std::map<std::string_view, std::string_view> types{{".html", "text/html; charset=utf-8"},
                                                                    {".js", "text/javascript; charset=utf-8"},
                                                                    {".css", "text/css; charset=utf-8"},
                                                                    {".svg", "image/svg+xml"}};
    response reply{.content_type = std::string(types.at(file.name.substr(file.name.rfind('.')))),
                   .headers = {{"ETag", std::string(file.etag)},
                               {"Cache-Control", "no-cache"},
                               {"Vary", "Accept-Encoding"},
                               {"Content-Security-Policy", std::string(content_security_policy)},
                               {"Referrer-Policy", "no-referrer"}}};
    if (request.if_none_match.find(file.etag) != std::string_view::npos) {
        reply.status = 304;
        return reply;
    }
    reply.body = request.accepts_gzip ? file.gzipped : file.plain;
    if (request.accepts_gzip) reply.headers.emplace_back("Content-Encoding", "gzip");
    return reply;
}

response add_header(response reply, std::string_view name, std::string_view value) {
    reply.headers.emplace_back(name, value);
    return reply;
}

response make_unknown_room_response(const request_header& request, bool is_page) {
    if (!is_page) return make_error_response(404, "there is no such room; a room ends some time after its last use");
    // The page shows the error itself, with a link to the main room.
    auto unconditional = request;
    unconditional.if_none_match = {};
    auto reply = make_asset_response(*find_static_asset(""), unconditional);
    reply.status = 404;
    return reply;
}

response make_health_response(const rooms::room_interface& room) {
    if (const auto error = room.get_health_error()) return make_error_response(503, *error);
    return {.body = R"({"status":"ok"})", .headers = {{"Cache-Control", "no-store"}}};
}

response make_metrics_response(const api::backend& server) {
    auto text = server.metrics.serialize(server.memory->get_reserved_bytes(), server.limits.memory_bytes);
    auto reply = make_text_response(200, std::make_shared<const std::string>(std::move(text)));
    reply.content_type = "text/plain; version=0.0.4; charset=utf-8";
    return reply;
}

std::optional<response> check_websocket_request(const request_header& request) {
    if (!request.is_upgrade) return add_header(make_error_response(426, "/ws is a WebSocket"), "Upgrade", "websocket");
    if (!request.subprotocols.empty() &&
        std::ranges::find(request.subprotocols, protocol::subprotocol) == request.subprotocols.end()) {
        return make_error_response(
            400, std::format("Sec-WebSocket-Protocol must include the subprotocol {}", protocol::subprotocol));
    }
    return std::nullopt;
}

/// The path without its leading slash, and without the public URL's sub-path if the proxy left that on. `/metrics`
/// has only one spelling, so that a proxy's rule can hide it.
std::string get_path_name(const boost::urls::url_view& url, const auth::access_options& options) {
    const std::string path(url.encoded_path());
    const bool has_sub_path = options.public_url && path.starts_with(options.public_url->path) &&
                              path != options.public_url->path + "metrics";
    return path.substr(has_sub_path ? options.public_url->path.size() : 1);
}

/// Browsers leave characters in a query that are invalid in a URL, so it is parsed separately and leniently.
scenes::query_parameters parse_query_parameters(boost::urls::pct_string_view query) {
    boost::urls::url holder;
    holder.set_encoded_query(query);
    scenes::query_parameters params;
    for (const auto& param : holder.params()) {
        if (!param.key.empty()) params.emplace(param.key, param.value);
    }
    return params;
}

struct path_rule {
    kind type;
    std::string_view methods = "GET, HEAD";

    bool allows(std::string_view method) const {
        return methods.starts_with("GET") ? method == "GET" || method == "HEAD" : method == methods;
    }
};

/// All paths but the page's files.
const std::map<std::string_view, path_rule>& get_path_rules() {
    static const auto rules = [] {
        std::map<std::string_view, path_rule> table{{"healthz", {kind::health}},
                                                    {"metrics", {kind::server_metrics}},
                                                    {"ws", {kind::socket}},
                                                    {"rpc", {kind::call, "POST"}},
                                                    {"data", {kind::transfer, "PUT"}}};
        for (const auto& descriptor : scenes::list_scenes()) {
            for (const auto name : descriptor.file_names) table.emplace(name, path_rule{kind::transfer});
        }
        return table;
    }();
    return rules;
}

response make_unknown_path_response() {
    std::string paths = "/";
    for (const auto& [name, rule] : get_path_rules()) paths += std::format(", /{}", name);
    return make_error_response(404, "there is no such path; the paths are " + paths);
}

}  // namespace

std::variant<response, route_match> route_request(api::backend& server, const request_header& request) {
    const auto reject = [&](rejection_reason reason, unsigned status, std::string_view message) {
        server.metrics.count_rejection(reason);
        return make_error_response(status, message);
    };
    const std::string_view target = request.target, path = target.substr(0, target.find('?'));
    const bool is_monitoring = path == "/metrics" || path == "/healthz";
    if (const auto error = server.access.find_host_error(request.auth_info, is_monitoring)) {
        return reject(rejection_reason::host, 403, *error);
    }
    if (const auto error = server.access.find_origin_error(request.auth_info)) {
        return reject(rejection_reason::origin, 403, *error);
    }

    const auto url = boost::urls::parse_origin_form(path);
    if (!url) return make_error_response(400, "the request's path is malformed");
    const auto name = get_path_name(*url, server.access.get_options());
    const auto rule_entry = get_path_rules().find(name);
    if (rule_entry == get_path_rules().end() && find_static_asset(name) == nullptr) return make_unknown_path_response();
    const auto rule = rule_entry == get_path_rules().end() ? path_rule{kind::page} : rule_entry->second;
    if (!rule.allows(request.method)) {
        return add_header(make_error_response(405, std::format("/{} takes only {}", name, rule.methods)), "Allow",
                          rule.methods);
    }
    // RFC 9110, section 14.5. The part would otherwise replace the room's data.
    if (request.method == "PUT" && request.has_content_range) {
        return make_error_response(400, "PUT /data takes a whole file, but the request has a Content-Range header");
    }

    const auto query = boost::urls::make_pct_string_view(target.substr(std::min(path.size() + 1, target.size())));
    if (!query) return make_error_response(400, "the request's query has an invalid percent-encoding; encode % as %25");
    auto params = parse_query_parameters(*query);
    const auto room = params.extract("room");
    const auto framed = params.extract("framed");
    // The metrics cover the whole server, so another room's token must not grant access to them.
    const bool has_room_id = room && rule.type != kind::server_metrics;
    return route_match{rule.type,
                       has_room_id ? room.mapped() : std::string(rooms::main_room_id),
                       {name, std::move(params), std::string(request.content_type), std::string(request.if_none_match)},
                       framed && framed.mapped() != "false"};
}

std::optional<response> find_immediate_response(api::backend& server, const request_header& request,
                                                const route_match& match, const rooms::auth_context* authorization) {
    if (authorization == nullptr) return make_unknown_room_response(request, match.transfer.name.empty());
    if (match.type == kind::page) return make_asset_response(*find_static_asset(match.transfer.name), request);
    if (match.type == kind::health) return make_health_response(*authorization->room);
    if (match.type == kind::socket) return check_websocket_request(request);

    if (authorization->state == rooms::auth_context::auth_state::pending) {
        if (match.type == kind::call) return std::nullopt;
        return make_error_response(503, authorization->describe_pending_state());
    }
    if (authorization->level == access_level::none) {
        server.metrics.count_rejection(rejection_reason::token);
        return make_error_response(401, "this server is private: send a token as 'Authorization: Bearer TOKEN'");
    }
    if (match.type == kind::server_metrics) return make_metrics_response(server);
    return std::nullopt;
}

}  // namespace quadscope::http
