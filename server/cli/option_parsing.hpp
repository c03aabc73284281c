// Option text that more than one command reads. These throw std::invalid_argument.
#pragma once

#include <span>
#include <string>
#include <utility>

#include "cli/commands.hpp"
#include "common/server_url.hpp"
#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::cli {

/// Calls `read`, and rethrows a request_error as std::invalid_argument, which is reported as a usage error.
template <class Read>
auto convert_to_usage_error(const Read& read) {
    try {
        return read();
    } catch (const common::request_error& error) {
        throw std::invalid_argument(error.what());
    }
}

/// JSON if it parses, else a string.
protocol::json parse_value(const std::string& text);

/// The two sides of `name=value`.
std::pair<std::string, std::string> split_assignment(const std::string& text);

protocol::json parse_params(std::span<const std::string> assignments);

common::server_url parse_url(std::string_view option, const std::string& text);

/// The URL with the room and the token that the other options give.
common::server_url get_server_url(const remote_options& options);

/// Reads a positive number with an optional unit: B, kB, MB, GB or TB in powers of 1000; KiB to TiB, or K to T alone,
/// in powers of 1024.
std::size_t parse_byte_count(std::string_view option, const std::string& text);

/// A token must be valid in an HTTP header and a URL. The error message does not contain it.
void check_token(std::string_view option, const std::string& token);

/// An environment variable holds a whole list, with spaces or commas between its items.
std::vector<std::string> split_words(const std::vector<std::string>& values);

}  // namespace quadscope::cli
