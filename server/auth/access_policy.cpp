#include "auth/access_policy.hpp"

#include <algorithm>
#include <format>

#include "auth/tokens.hpp"
#include "common/request_error.hpp"

namespace quadscope::auth {

common::expected<> check_read_access(access_level level, bool shows_user_data) {
    if (may_read(level, shows_user_data)) return {};
    return common::make_error(common::error_kind::unauthorized, std::string(locked_room_message));
}

access_policy::access_policy(access_options options)
    : options_(std::move(options)),
      has_configured_token_(!options_.token.empty()),
      is_open_to_all_(options_.open_control && !has_configured_token_),
      is_open_to_server_user_(options_.is_bound_to_loopback && !options_.is_edge && !has_configured_token_ &&
                              !options_.is_private && !options_.public_url && options_.allowed_hosts.empty()) {
    if (!has_configured_token_) options_.token = generate_token();
    if (options_.watch_token.empty()) options_.watch_token = generate_token();
}

std::optional<std::string> access_policy::find_host_error(const auth_request& request, bool is_monitoring) const {
    const auto authority = common::authority::parse(request.host);
    if (!authority) return "the Host header is missing or malformed";
    const auto& host = authority->host;
    if (authority->is_loopback || authority->is_ip_address || (is_monitoring && !host.contains('.')) ||
        host == options_.machine_name || host == options_.machine_name + ".local" ||
        (options_.public_url && host == options_.public_url->server.host) ||
        std::ranges::find(options_.allowed_hosts, host) != options_.allowed_hosts.end()) {
        return std::nullopt;
    }
    return std::format("the Host {0} is not allowed; start the server with --allow-host {0} to allow it", host);
}

std::optional<std::string> access_policy::find_origin_error(const auth_request& request) const {
    if (!request.origin) return std::nullopt;
    const auto origin = common::server_url::parse(*request.origin);
    const auto is_same_origin = [&](const common::server_url& other) {
        return origin->is_secure == other.is_secure && origin->server.host == other.server.host &&
               origin->get_port() == other.get_port();
    };
    const auto host = common::authority::parse(request.host);
    // Behind a proxy that terminates TLS, the request's scheme is unknown.
    if (origin && host && is_same_origin({origin->is_secure, *host})) return std::nullopt;
    if (origin && options_.public_url && is_same_origin(*options_.public_url)) return std::nullopt;
    return "pages of another origin may not use this server; if that origin is this server's public address, give it "
           "as --public-url";
}

access_level access_policy::get_anonymous_level() const {
    if (options_.is_private) return access_level::none;
    if (is_open_to_all_) return access_level::control_main;
    return options_.is_data_public ? access_level::watch_data : access_level::watch;
}

room_credentials access_policy::get_main_credentials() const {
    return {"", options_.watch_token, get_anonymous_level()};
}

room_credentials access_policy::create_room_credentials() const {
    return {generate_token(), generate_token(), get_anonymous_level()};
}

access_level access_policy::get_access_level(const auth_request& request, const room_credentials& room) const {
    const auto host = common::authority::parse(request.host);
    const bool is_local =
        is_open_to_server_user_ && request.is_from_server_user && host && host->is_loopback && !request.is_forwarded;
    if (is_local && !request.is_framed) return access_level::control_main;
    return std::max(get_access_level(request.bearer, room),
                    is_local ? access_level::watch_data : get_anonymous_level());
}

access_level access_policy::get_access_level(std::string_view token, const room_credentials& room) const {
    if (matches_secret(token, options_.token)) return access_level::control_main;
    // With --open-control, read access implies control.
    if (is_open_to_all_ && matches_secret(token, options_.watch_token)) return access_level::control_main;
    if (matches_secret(token, room.control_token)) return access_level::control_room;
    if (!matches_secret(token, room.watch_token)) return access_level::none;
    return is_open_to_all_ ? access_level::control_room : access_level::watch_data;
}

std::string_view access_policy::get_printable_token() const {
    if (is_open_to_all_) return options_.is_private ? options_.watch_token : std::string_view();
    return has_configured_token_ ? std::string_view() : options_.token;
}

}  // namespace quadscope::auth
