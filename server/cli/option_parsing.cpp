#include "cli/option_parsing.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <format>
#include <map>

#include "auth/tokens.hpp"
#include "resources/server_limits.hpp"

namespace quadscope::cli {

protocol::json parse_value(const std::string& text) {
    try {
        return protocol::parse_message(text, resources::server_limits{}.max_json_depth);
    } catch (const common::request_error&) {
        return text;
    }
}

std::pair<std::string, std::string> split_assignment(const std::string& text) {
    const auto equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
        throw std::invalid_argument(std::format("a parameter must be name=value, got {}", protocol::quote(text)));
    }
    return {text.substr(0, equals), text.substr(equals + 1)};
}

std::vector<std::string> split_words(const std::vector<std::string>& values) {
    std::vector<std::string> words;
    boost::split(words, boost::join(values, " "), boost::is_space());
    std::erase(words, "");
    return words;
}

protocol::json parse_params(std::span<const std::string> assignments) {
    auto params = protocol::json::object();
    for (const auto& assignment : assignments) {
        const auto [name, value] = split_assignment(assignment);
        params[name] = parse_value(value);
    }
    return params;
}

common::server_url parse_url(std::string_view option, const std::string& text) {
    if (auto address = common::server_url::parse(text)) return *address;
    throw std::invalid_argument(std::format("{} must be an http or https URL, such as http://127.0.0.1:8080/, got {}",
                                            option, protocol::quote(text.substr(0, text.find('#')))));
}

common::server_url get_server_url(const remote_options& options) {
    auto address = parse_url("--url", options.url);
    // The socket's own URL names the same server.
    if (options.url.starts_with("ws") && address.path.ends_with("/ws/")) address.path.resize(address.path.size() - 3);
    if (!options.room.empty()) address.room = options.room;
    if (!options.token.empty()) address.token = options.token;
    check_token("--token", address.token);
    return address;
}

std::size_t parse_byte_count(std::string_view option, const std::string& text) {
    static const std::map<std::string, double> units{{"", 1},         {"b", 1},       {"kb", 1e3},     {"mb", 1e6},
                                                     {"gb", 1e9},     {"tb", 1e12},   {"k", 0x1p10},   {"m", 0x1p20},
                                                     {"g", 0x1p30},   {"t", 0x1p40},  {"kib", 0x1p10}, {"mib", 0x1p20},
                                                     {"gib", 0x1p30}, {"tib", 0x1p40}};
    double number = 0;
    const char* unit_start = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
    const auto unit = units.find(boost::to_lower_copy(boost::trim_copy(std::string(unit_start))));
    const double bytes = unit == units.end() ? 0 : number * unit->second;
    if (bytes >= 1 && bytes < 0x1p63) return static_cast<std::size_t>(bytes);
    throw std::invalid_argument(std::format("{} must be a positive number of bytes, such as 2GiB or 500MB, got {}",
                                            option, protocol::quote(text)));
}

void check_token(std::string_view option, const std::string& token) {
    if (token.size() > auth::max_token_bytes ||
        std::ranges::any_of(token, [](char character) { return character <= ' ' || character > '~'; })) {
        throw std::invalid_argument(
            std::format("{} must be at most {} ASCII letters, digits and punctuation characters, with no spaces",
                        option, auth::max_token_bytes));
    }
}

}  // namespace quadscope::cli
