// An input file and its read options, from an upload, `serve --data` or `tune`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace quadscope::io {

enum class file_format : std::uint8_t { csv, geojson, json, png };

std::string_view get_format_name(file_format format);

/// The path of a GeoJSON edge whose longitudes differ by more than 180 degrees.
enum class antimeridian_rule : std::uint8_t {
    straight,  ///< Through the longitudes between the two numbers, as in RFC 7946, section 3.1.1. The default.
    shortest,  ///< Across ±180.
};

struct read_options {
    std::optional<file_format> format;
    std::optional<std::string> x, y, id, time;  ///< Column names.
    std::optional<bool> geographic;
    std::optional<std::string> encoding;
    std::optional<char> decimal;  ///< The decimal separator, '.' or ','.
    std::optional<antimeridian_rule> antimeridian;
};

/// Parses the user's option names and values. Throws request_error for an unknown name or value.
read_options parse_read_options(const std::map<std::string, std::string>& params);

struct input_file {
    std::string bytes;
    std::string name, content_type;  ///< Either may be empty.
    read_options options;

    /// Returns `name` without its directories, which must not be disclosed to watchers.
    std::string get_base_name() const { return name.substr(name.rfind('/') + 1); }
};

/// Uses the option `format`, else the file extension, else the Content-Type. `json` may turn out to be GeoJSON. Throws
/// request_error.
file_format detect_format(const input_file& file);

/// Throws std::runtime_error.
input_file read_from_disk(const std::string& path, read_options options);

}  // namespace quadscope::io
