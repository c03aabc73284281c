#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace quadscope::common {

/// The value of a Host header.
struct authority {
    std::string host;  ///< In lower case; an IPv6 address has its brackets.
    std::optional<std::uint16_t> port;
    bool is_ip_address = false;
    bool is_loopback = false;

    static std::optional<authority> parse(std::string_view text);
    std::string to_string() const;
};

/// An http or https URL of the page.
struct server_url {
    bool is_secure = false;
    authority server;
    std::string path = "/";  ///< Ends in a slash.
    std::string room;        ///< From `?room=`.
    std::string token;       ///< From `#token=`.

    /// Accepts ws and wss as synonyms of http and https.
    static std::optional<server_url> parse(std::string_view text);
    std::string to_string() const;
    /// Returns `?room=ID`, or an empty string.
    std::string get_query_string() const;

    std::uint16_t get_port() const { return server.port.value_or(is_secure ? 443 : 80); }
};

}  // namespace quadscope::common
