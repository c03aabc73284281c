#include "io/text.hpp"

namespace quadscope::io {

std::string_view trim_slow_path(std::string_view text) {
    constexpr std::string_view no_break_space = "\u00a0";
    const auto is_blank = [](char character) { return static_cast<unsigned char>(character) <= ' '; };
    while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space)))
        text.remove_prefix(is_blank(text.front()) ? 1 : no_break_space.size());
    while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space)))
        text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
    return text;
}

std::size_t find_line_end(std::string_view text, std::size_t start) {
    while (start < text.size() && !is_line_end(text[start])) ++start;
    return std::min(start, text.size());
}

std::size_t get_line_number(std::string_view text, std::size_t offset) {
    std::size_t line = 1;
    char previous = 0;
    for (const char character : text.substr(0, offset)) {
        if (character == '\r' || (character == '\n' && previous != '\r')) ++line;
        previous = character;
    }
    return line;
}

std::string truncate_for_message(std::string_view text) {
    constexpr std::size_t max_bytes = 60;
    const auto is_continuation_byte = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; };
    std::size_t size = std::min(text.size(), max_bytes);
    while (size > 0 && size < text.size() && is_continuation_byte(text[size])) --size;
    std::string result(text.substr(0, size));
    std::ranges::replace_if(result, [](unsigned char character) { return character < ' ' || character == 0x7f; }, ' ');
    return size < text.size() ? result + "..." : result;
}

std::string format_name_list(std::span<const std::string> names) {
    constexpr std::size_t max_names = 40;
    std::string list;
    for (const std::string& name : names.first(std::min(names.size(), max_names)))
        list += (list.empty() ? "" : ", ") + (name.empty() ? "(unnamed)" : truncate_for_message(name));
    if (names.size() > max_names) list += " and " + std::to_string(names.size() - max_names) + " more";
    return list;
}

}  // namespace quadscope::io
