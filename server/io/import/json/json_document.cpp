#include "io/import/json/json_document.hpp"

#include <format>
#include <utility>

#include "io/import/chunked_reader.hpp"
#include "io/import/encoding.hpp"

namespace quadscope::io {
namespace {

constexpr std::string_view json_whitespace = " \t\r\n";
constexpr std::size_t npos = std::string_view::npos;

/// Returns the offset of the least nested comma between two objects shortly after `start`. A heuristic: brackets within
/// strings are counted too.
std::size_t guess_row_end(std::string_view text, std::size_t start) {
    constexpr std::size_t search_window_bytes = 2048;
    constexpr std::ptrdiff_t max_search_depth = 1024;
    std::size_t best = text.size();
    std::ptrdiff_t depth = 0, best_depth = max_search_depth;
    for (std::size_t index = start; index < text.size() && (index < best || index < start + search_window_bytes);
         ++index) {
        const char character = text[index];
        // This offset is no row boundary, but lets the parser report the nesting error without copying the whole file.
        if ((character == '[' || character == '{') && ++depth > max_search_depth) return index;
        if (character != ']' && character != '}') continue;
        if (--depth >= best_depth || character != '}') continue;
        const std::size_t comma = text.find_first_not_of(json_whitespace, index + 1);
        if (comma == npos || text[comma] != ',') continue;
        const std::size_t next = text.find_first_not_of(json_whitespace, comma + 1);
        if (next == npos || text[next] != '{') continue;
        best = comma;
        best_depth = depth;
    }
    return best;
}

}  // namespace

std::vector<std::size_t> compute_json_chunk_offsets(std::string_view text) {
    return compute_chunk_offsets(0, text.size(), [&](std::size_t offset) { return guess_row_end(text, offset); });
}

json_document::json_document(std::string_view text) : text_(text) {
    const std::string_view start = text.substr(std::min(text.find_first_not_of(json_whitespace), text.size()));
    is_array_ = start.starts_with('[');
    if (is_array_ || start.starts_with('{')) return;
    require_utf8(text);
    throw_parse_error(
        std::format("JSON must start with [ or {{, but the file starts with \"{}\". For CSV, give the option "
                    "format=csv",
                    truncate_for_message(start.substr(0, find_line_end(start, 0)))));
}

bool json_document::is_features_key(std::string_view key) {
    if (key == "features") return true;
    if (has_rows_ || !equals_ignore_case(key, "features")) return false;
    // The exact name may follow in a later chunk, so the whole text is searched.
    if (!has_exact_features_key_) has_exact_features_key_ = text_.contains(R"("features")");
    return !*has_exact_features_key_;
}

bool json_document::visit_root(json_value root, const json_visitor& visit) {
    has_rows_ = is_array_;
    if (is_array_) {
        root.for_each_element(visit.row);
        return true;
    }
    bool is_in_rows = false;
    root.for_each_member([&](std::string_view key, json_value& value) {
        is_in_rows = value.is_array() && is_features_key(key);
        if (!is_in_rows) return visit.other_member(key, value);
        if (std::exchange(has_rows_, true)) throw_parse_error("the file has two members named features");
        value.for_each_element(visit.row);
    });
    return is_in_rows;
}

bool json_document::read(std::size_t begin, std::size_t end, const json_visitor& visit) {
    // Wraps the chunk in brackets, so that it is a JSON document with the same structure as the file.
    const bool is_last = end == text_.size();
    chunk_ = begin == 0 ? "" : is_array_ ? "[" : R"({"features":[)";
    const std::size_t prefix_size = chunk_.size();
    if (begin != 0) ++begin;  // Skips the comma.
    chunk_.reserve(prefix_size + end - begin + 2 + simdjson::SIMDJSON_PADDING);
    chunk_.append(text_.substr(begin, end - begin));
    if (!is_last) chunk_.append(is_array_ ? "]" : "]}");
    const std::size_t size = chunk_.size();
    chunk_.append(simdjson::SIMDJSON_PADDING, '\0');

    simdjson::ondemand::document document;
    if (const auto code = parser_.iterate(chunk_.data(), size, chunk_.size()).get(document)) {
        if (!is_last && code == simdjson::UNCLOSED_STRING) return false;
        throw_json_error(code, npos);
    }
    const auto get_current_offset = [&] {
        const char* location = nullptr;
        if (document.current_location().get(location) != simdjson::SUCCESS) return end;
        return begin + std::max(static_cast<std::size_t>(location - chunk_.data()), prefix_size) - prefix_size;
    };
    try {
        const bool ends_in_rows = visit_root({unwrap_result(document.get_value()), 1}, visit);
        if (get_current_offset() < end) throw json_error{simdjson::TRAILING_CONTENT};
        const bool used_all_brackets = document.current_location().error() != simdjson::SUCCESS;
        return is_last || (ends_in_rows && used_all_brackets && text_[end] == ',');
    } catch (const json_error& error) {
        const std::size_t offset = get_current_offset();
        if (!is_last && offset >= end) return false;
        throw_json_error(error.code, offset);
    }
}

void json_document::throw_json_error(simdjson::error_code code, std::size_t offset) const {
    if (code == simdjson::MEMALLOC) throw std::bad_alloc();
    require_utf8(text_);
    if (code == simdjson::UNCLOSED_STRING)
        throw_parse_error("the JSON has a quote that is never closed. Is the file cut off?");
    if (code == simdjson::UNESCAPED_CHARS)
        throw_parse_error(
            "the JSON has a line break or other control character within a string, or a quote that is not closed");
    if (offset == npos) throw_parse_error(std::format("the file is not valid JSON: {}", simdjson::error_message(code)));
    if (code == simdjson::INCOMPLETE_ARRAY_OR_OBJECT || offset >= text_.size())
        throw_parse_error(std::format("the JSON does not end with the {} that closes it. Is the file cut off?",
                                      is_array_ ? ']' : '}'));

    const std::string location =
        std::format("line {}, near \"{}\"", get_line_number(text_, offset),
                    truncate_for_message(text_.substr(offset, find_line_end(text_, offset) - offset)));
    if (code == simdjson::DEPTH_ERROR)
        throw_parse_error(
            std::format("the JSON is nested more than {} deep, which is the limit, on {}", max_nesting, location));
    if (code == simdjson::TRAILING_CONTENT)
        throw_parse_error(std::format(
            "more follows the end of the JSON on {}. Rows must be in one array, or one on each line", location));
    throw_parse_error(std::format("the file is not valid JSON on {}: {}", location,
                                  code == simdjson::STRING_ERROR
                                      ? "a string has a bad escape"
                                      : "a comma, colon, quote or bracket is missing or out of place"));
}

}  // namespace quadscope::io
