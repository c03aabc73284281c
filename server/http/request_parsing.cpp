#include "http/request_parsing.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/beast/http/rfc7230.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <charconv>

namespace quadscope::http {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;

bool is_forwarding_header(std::string_view name) {
    constexpr std::array<std::string_view, 5> names{"forwarded", "via", "x-real-ip", "true-client-ip",
                                                    "cf-connecting-ip"};
    return boost::istarts_with(name, "x-forwarded") ||
           std::ranges::any_of(names, [&](auto known_name) { return beast::iequals(name, known_name); });
}

bool lists_gzip(std::string_view accept_encoding) {
    for (const auto& [coding, params] : http::ext_list(accept_encoding)) {
        if (!beast::iequals(coding, "gzip")) continue;
        return params.begin() == params.end() || params.begin()->second.find_first_not_of("0.") != std::string::npos;
    }
    return false;
}

/// RFC 9112, section 3.2.2: a server accepts a whole URL as the target, whose authority replaces the Host header.
void split_absolute_target(request_header& header, std::string_view target) {
    if (!boost::istarts_with(target, "http://") && !boost::istarts_with(target, "https://")) return;
    target.remove_prefix(target.find("//") + 2);
    header.auth_info.host = target.substr(0, target.find_first_of("/?"));
    target.remove_prefix(header.auth_info.host.size());
    header.target = std::string(target.starts_with('/') ? "" : "/") + target;
}

}  // namespace

request_header parse_request_header(const http_request& request) {
    request_header header{.method = request.method_string(),
                          .target = request.target(),
                          .auth_info = {.host = request[http::field::host]},
                          .accepts_gzip = lists_gzip(request[http::field::accept_encoding]),
                          .if_none_match = request[http::field::if_none_match],
                          .content_type = request[http::field::content_type],
                          .is_upgrade = beast::websocket::is_upgrade(request),
                          .has_content_range = request.count(http::field::content_range) > 0};
    split_absolute_target(header, request.target());
    // nginx with a bare proxy_pass adds no header, but speaks HTTP/1.0, which browsers and curl do not.
    header.auth_info.is_forwarded = request.version() < 11;
    for (const auto& field : request) {
        header.auth_info.is_forwarded |= is_forwarding_header(field.name_string());
        if (beast::iequals(field.name_string(), "x-forwarded-for")) header.forwarded_for = field.value();
        if (field.name() == http::field::origin) header.auth_info.origin = field.value();
        if (field.name() != http::field::sec_websocket_protocol) continue;
        for (const auto name : http::token_list(field.value())) header.subprotocols.emplace_back(name);
    }
    constexpr std::string_view scheme = "Bearer ";
    if (const std::string_view value = request[http::field::authorization]; boost::istarts_with(value, scheme)) {
        header.auth_info.bearer = value.substr(std::min(value.find_first_not_of(' ', scheme.size()), value.size()));
    }
    return header;
}

std::string find_subprotocol_token(const request_header& header) {
    constexpr std::string_view prefix = "quadscope.bearer.";
    const auto subprotocol =
        std::ranges::find_if(header.subprotocols, [&](auto& name) { return name.starts_with(prefix); });
    if (subprotocol == header.subprotocols.end()) return {};
    std::string token;
    for (std::size_t index = prefix.size(); index + 2 <= subprotocol->size(); index += 2) {
        // An invalid digit only yields an invalid token.
        unsigned char byte = 0;
        std::from_chars(&(*subprotocol)[index], &(*subprotocol)[index + 2], byte, 16);
        token += static_cast<char>(byte);
    }
    return token;
}

}  // namespace quadscope::http
