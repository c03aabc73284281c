#include "io/input_file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <format>
#include <memory>
#include <system_error>

#include "io/file_limits.hpp"
#include "io/import/parse_error.hpp"
#include "io/text.hpp"

namespace quadscope::io {
namespace {

template <class Value>
struct keyword {
    std::string_view text;
    Value value;
};

constexpr keyword<file_format> format_names[] = {{"csv", file_format::csv},
                                                 {"tsv", file_format::csv},
                                                 {"geojson", file_format::geojson},
                                                 {"json", file_format::json},
                                                 {"png", file_format::png}};
constexpr keyword<file_format> other_extensions[] = {{"txt", file_format::csv},
                                                     {"tab", file_format::csv},
                                                     {"jsonl", file_format::json},
                                                     {"ndjson", file_format::json},
                                                     {"geojsonl", file_format::geojson}};

constexpr keyword<file_format> content_types[] = {{"text/csv", file_format::csv},
                                                  {"application/csv", file_format::csv},
                                                  {"text/tab-separated-values", file_format::csv},
                                                  {"text/plain", file_format::csv},
                                                  {"application/geo+json", file_format::geojson},
                                                  {"application/vnd.geo+json", file_format::geojson},
                                                  {"application/json", file_format::json},
                                                  {"application/x-ndjson", file_format::json},
                                                  {"image/png", file_format::png}};

constexpr keyword<bool> boolean_values[] = {{"true", true}, {"false", false}, {"1", true}, {"0", false}, {"", true}};
constexpr keyword<char> decimal_marks[] = {{"point", '.'}, {"comma", ','}, {".", '.'}, {",", ','}};
constexpr keyword<antimeridian_rule> antimeridian_rules[] = {{"straight", antimeridian_rule::straight},
                                                             {"shortest", antimeridian_rule::shortest}};

template <class Value, std::size_t Count>
std::optional<Value> find_keyword(const keyword<Value> (&keywords)[Count], std::string_view text) {
    for (const auto& entry : keywords)
        if (equals_ignore_case(entry.text, text)) return entry.value;
    return std::nullopt;
}

[[noreturn]] void throw_option_error(std::string_view name, std::string_view allowed, std::string_view value) {
    throw_parse_error(std::format("{} must be {}, got \"{}\"", name, allowed, truncate_for_message(value)));
}

/// iconv accepts suffixes such as //IGNORE, which would silently drop text.
bool is_encoding_name(std::string_view name) {
    constexpr std::size_t max_length = 40;
    return name.size() <= max_length && std::ranges::all_of(name, [](char character) {
               const char lower = to_lower_case(character);
               return is_digit(character) || (lower >= 'a' && lower <= 'z') || character == '-' || character == '_';
           });
}

void set_option(read_options& options, const std::string& name, const std::string& value) {
    const auto text = value.empty() ? std::nullopt : std::optional(value);
    if (name == "x") {
        options.x = text;
    } else if (name == "y") {
        options.y = text;
    } else if (name == "id") {
        options.id = text;
    } else if (name == "time") {
        options.time = text;
    } else if (name == "format") {
        options.format = find_keyword(format_names, value);
        if (text && !options.format) throw_option_error(name, "csv, geojson, json or png", value);
    } else if (name == "geographic") {
        options.geographic = find_keyword(boolean_values, value);
        if (!options.geographic) throw_option_error(name, "true or false", value);
    } else if (name == "decimal") {
        options.decimal = find_keyword(decimal_marks, value);
        if (text && !options.decimal) throw_option_error(name, "point or comma", value);
    } else if (name == "antimeridian") {
        options.antimeridian = find_keyword(antimeridian_rules, value);
        if (text && !options.antimeridian) throw_option_error(name, "straight or shortest", value);
    } else if (name == "encoding") {
        options.encoding = text;
        if (!is_encoding_name(value)) throw_option_error(name, "a name such as utf-8, windows-1252 or cp949", value);
    } else {
        throw_parse_error(
            std::format("a file has no option \"{}\"; it has format, x, y, id, time, geographic, encoding, decimal and "
                        "antimeridian",
                        truncate_for_message(name)));
    }
}

}  // namespace

std::string_view get_format_name(file_format format) {
    return std::ranges::find(format_names, format, &keyword<file_format>::value)->text;
}

read_options parse_read_options(const std::map<std::string, std::string>& params) {
    read_options options;
    for (const auto& [name, value] : params) set_option(options, name, value);
    return options;
}

file_format detect_format(const input_file& file) {
    if (file.options.format) return *file.options.format;
    const std::string_view name = file.name, header = file.content_type;
    const std::string_view extension = name.find('.') == std::string_view::npos ? "" : name.substr(name.rfind('.') + 1);
    const std::string_view type = trim(header.substr(0, header.find(';')));
    if (const auto format = find_keyword(format_names, extension)) return *format;
    if (const auto format = find_keyword(other_extensions, extension)) return *format;
    if (const auto format = find_keyword(content_types, type)) return *format;

    std::string inspected_sources;
    if (!name.empty())
        inspected_sources = std::format(" from the name \"{}\"", truncate_for_message(file.get_base_name()));
    if (!type.empty())
        inspected_sources +=
            std::format(" {} the Content-Type {}", name.empty() ? "from" : "or", truncate_for_message(type));
    throw_parse_error(
        std::format("can't tell the file's format{}. Give the option format: csv, geojson, json or png",
                    inspected_sources),
        {.options = {"format"},
         .choices = {{{"format", "csv"}}, {{"format", "geojson"}}, {{"format", "json"}}, {{"format", "png"}}}});
}

input_file read_from_disk(const std::string& path, read_options options) {
    const auto make_read_error = [&](int code) {
        return std::system_error(code, std::generic_category(), "can't read " + path);
    };
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(path.c_str(), "rb"), std::fclose);
    if (!stream) throw make_read_error(errno);
    const auto require_size = [&](std::size_t bytes) {
        if (bytes > max_file_bytes) throw std::runtime_error(path + " is over the limit of 4 GiB");
    };

    input_file file{.name = path, .options = std::move(options)};
    std::error_code size_error;  // A pipe has no size.
    if (const std::size_t size = std::filesystem::file_size(path, size_error); !size_error) {
        require_size(size);
        file.bytes.reserve(size);
    }
    std::array<char, 1U << 16U> block{};
    while (const std::size_t count = std::fread(block.data(), 1, block.size(), stream.get())) {
        require_size(file.bytes.size() + count);
        file.bytes.append(block.data(), count);
    }
    if (std::ferror(stream.get()) != 0) throw make_read_error(errno);
    return file;
}

}  // namespace quadscope::io
