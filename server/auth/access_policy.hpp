// Access control. docs/access.md states the rules.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/request_error.hpp"
#include "common/server_url.hpp"

namespace quadscope::auth {

struct access_options {
    bool is_bound_to_loopback = true;
    std::string token, watch_token;  ///< Empty for a random one.
    std::optional<common::server_url> public_url;
    std::vector<std::string> allowed_hosts;  ///< In lower case.
    std::string machine_name;
    bool open_control = false;
    bool is_private = false;
    bool is_data_public = false;
    bool is_edge = false;
};

/// The request properties that determine its access level.
struct auth_request {
    std::string_view host;
    std::optional<std::string_view> origin;
    bool is_forwarded = false;
    std::string_view bearer;
    bool is_from_server_user = false;  ///< The peer's socket belongs to the user who runs the server, or to root.
    bool is_framed = false;            ///< The page reports that it runs in an iframe.
};

/// Ordered: each level includes the permissions of the lower ones.
enum class access_level : std::uint8_t {
    none,
    watch,       ///< May read the room while it shows a simulation.
    watch_data,  ///< May read it also while it shows a user's data.
    control_room,
    control_main,
};

constexpr bool may_read(access_level level, bool shows_user_data) {
    return level >= (shows_user_data ? access_level::watch_data : access_level::watch);
}

/// Fails unless `may_read(level, shows_user_data)`.
common::expected<> check_read_access(access_level level, bool shows_user_data);
inline constexpr std::string_view locked_room_message =
    "this room shows a user's data, which takes the room's watch token: ask its owner for the link, and send the "
    "token as 'Authorization: Bearer TOKEN' or by control.unlock";

/// The tokens of one room. Neither is valid for another room.
struct room_credentials {
    std::string control_token;  ///< Empty for `main`, which the server's token controls.
    std::string watch_token;
    access_level anonymous_level = access_level::watch;  ///< For a remote client without a token.

    /// Returns the token that a link to the room must carry, or an empty string if the link needs none.
    std::string get_link_token(bool shows_user_data) const {
        return may_read(anonymous_level, shows_user_data) ? std::string() : watch_token;
    }
};

class access_policy {
public:
    explicit access_policy(access_options options);

    /// Returns an error message if the Host header is not allowed. With `is_monitoring`, a host name without a dot is
    /// allowed too: containers use such names, and no public web site can have one.
    std::optional<std::string> find_host_error(const auth_request& request, bool is_monitoring) const;
    std::optional<std::string> find_origin_error(const auth_request& request) const;

    room_credentials get_main_credentials() const;
    room_credentials create_room_credentials() const;

    /// `room` holds the credentials of the requested room.
    access_level get_access_level(const auth_request& request, const room_credentials& room) const;
    /// Returns the level that `token` alone grants.
    access_level get_access_level(std::string_view token, const room_credentials& room) const;

    /// Whether the server's own user has control without a token.
    bool is_open_to_server_user() const { return is_open_to_server_user_; }
    /// Whether X-Forwarded-For names the client, if the peer is on this machine or a private network.
    bool is_behind_proxy() const { return options_.public_url || options_.is_edge; }
    /// Returns the generated token to print at startup, or an empty string if none is needed or the user configured it.
    std::string_view get_printable_token() const;
    /// The watch token of `main`.
    const std::string& get_watch_token() const { return options_.watch_token; }
    const access_options& get_options() const { return options_; }

private:
    access_level get_anonymous_level() const;

    access_options options_;
    bool has_configured_token_;
    bool is_open_to_all_;
    bool is_open_to_server_user_;
};

}  // namespace quadscope::auth
