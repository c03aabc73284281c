#include "common/server_url.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/url.hpp>
#include <charconv>

namespace quadscope::common {
namespace {

namespace urls = boost::urls;

std::string get_param(urls::params_view params, std::string_view name) {
    const auto param = params.find(name);
    return param == params.end() ? std::string() : (*param).value;
}

std::string percent_encode(const std::string& text) {
    return urls::encode(text, urls::unreserved_chars);
}

}  // namespace

std::optional<authority> authority::parse(std::string_view text) {
    const auto parsed = urls::parse_authority(text);
    if (!parsed || parsed->has_userinfo() || parsed->encoded_host().empty()) return std::nullopt;
    authority result{.host = boost::algorithm::to_lower_copy(std::string(parsed->encoded_host()))};
    // port_number() lets some numbers above 65535 wrap around.
    if (const auto port = parsed->port(); !port.empty()) {
        if (std::from_chars(port.begin(), port.end(), result.port.emplace()).ec != std::errc()) return std::nullopt;
    }
    if (parsed->host_type() == urls::host_type::ipv4) {
        result.is_ip_address = true;
        result.is_loopback = parsed->host_ipv4_address().is_loopback();
    } else if (parsed->host_type() == urls::host_type::ipv6) {
        result.is_ip_address = true;
        result.is_loopback = parsed->host_ipv6_address().is_loopback();
    } else {
        result.is_loopback = result.host == "localhost";
    }
    return result;
}

std::string authority::to_string() const {
    return port ? host + ':' + std::to_string(*port) : host;
}

std::optional<server_url> server_url::parse(std::string_view text) {
    const auto url = urls::parse_uri(text);
    if (!url) return std::nullopt;
    const auto scheme = url->scheme_id();
    const bool is_secure = scheme == urls::scheme::https || scheme == urls::scheme::wss;
    const auto server = authority::parse(std::string(url->encoded_authority()));
    if (!server || !(is_secure || scheme == urls::scheme::http || scheme == urls::scheme::ws)) return std::nullopt;

    server_url result{is_secure, *server, std::string(url->encoded_path()), get_param(url->params(), "room")};
    if (!result.path.ends_with('/')) result.path += '/';
    urls::url fragment;
    fragment.set_encoded_query(url->encoded_fragment());
    result.token = get_param(urls::url_view(fragment).params(), "token");
    return result;
}

std::string server_url::get_query_string() const {
    return room.empty() ? "" : "?room=" + percent_encode(room);
}

std::string server_url::to_string() const {
    auto url = (is_secure ? "https://" : "http://") + server.to_string() + path + get_query_string();
    if (!token.empty()) url += "#token=" + percent_encode(token);
    return url;
}

}  // namespace quadscope::common
