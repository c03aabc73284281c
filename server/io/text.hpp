// Helper functions for UTF-8 text.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace quadscope::io {

constexpr bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

constexpr bool is_line_end(char character) {
    return character == '\n' || character == '\r';
}

constexpr char to_lower_case(char character) {
    return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
}

/// Whether `a` and `b` are equal, ignoring the case of ASCII letters.
constexpr bool equals_ignore_case(std::string_view a, std::string_view b) {
    return a.size() == b.size() && (a == b || std::ranges::equal(a, b, {}, to_lower_case, to_lower_case));
}

constexpr bool is_one_of(std::string_view word, std::span<const std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view other) { return equals_ignore_case(word, other); });
}

std::string_view trim_slow_path(std::string_view text);

/// Removes spaces, no-break spaces and control characters from both ends of `text`.
inline std::string_view trim(std::string_view text) {
    const auto is_visible_ascii = [](char character) { return static_cast<signed char>(character) > ' '; };
    return text.empty() || (is_visible_ascii(text.front()) && is_visible_ascii(text.back())) ? text
                                                                                             : trim_slow_path(text);
}

/// The offset of the first CR or LF from `start` on, or the text's size.
std::size_t find_line_end(std::string_view text, std::size_t start);

/// Returns the one-based number of the line that contains the byte at `offset`.
std::size_t get_line_number(std::string_view text, std::size_t offset);

/// Prepares `text` for an error message: truncates it if long, and replaces ASCII control characters by spaces.
std::string truncate_for_message(std::string_view text);

/// Joins the first `names`, each truncated, with commas.
std::string format_name_list(std::span<const std::string> names);

}  // namespace quadscope::io
