#include "io/import/degree_names.hpp"

#include "io/text.hpp"

namespace quadscope::io {
namespace {

constexpr std::string_view translated_longitude_names[] = {"longitud", "longitudine", "경도"};
constexpr std::string_view translated_latitude_names[] = {"latitud", "latitudine", "위도"};

bool is_upper_case(char character) {
    return character != to_lower_case(character);
}

/// An ASCII letter, or a byte of any non-ASCII character.
bool is_word_byte(char byte) {
    return (to_lower_case(byte) >= 'a' && to_lower_case(byte) <= 'z') || static_cast<unsigned char>(byte) >= 0x80;
}

/// Words end at digits, punctuation and spaces, and at each change of case in `stopLon` and `GPSLon`.
bool contains_word(std::string_view name, std::span<const std::string_view> words) {
    const auto is_lower_case_at = [&](std::size_t index) {
        return index < name.size() && name[index] >= 'a' && name[index] <= 'z';
    };
    for (std::size_t begin = 0, end = 1; end <= name.size(); ++end) {
        const bool is_boundary = end == name.size() || !is_word_byte(name[end]) || !is_word_byte(name[end - 1]) ||
                                 (is_upper_case(name[end]) && (is_lower_case_at(end - 1) || is_lower_case_at(end + 1)));
        if (!is_boundary) continue;
        if (is_one_of(name.substr(begin, end - begin), words)) return true;
        begin = end;
    }
    return false;
}

bool differ_only_in_axis(std::string_view longitude_name, std::string_view latitude_name) {
    const auto mismatch = std::ranges::mismatch(longitude_name, latitude_name, {}, to_lower_case, to_lower_case);
    const auto common_size = static_cast<std::size_t>(mismatch.in1 - longitude_name.begin());
    if (common_size == 0) return false;
    // All longitude_names and latitude_names start with "l" and differ in their second letter.
    longitude_name.remove_prefix(common_size - 1);
    latitude_name.remove_prefix(common_size - 1);
    const auto has_prefix = [](std::string_view name, std::string_view prefix) {
        return equals_ignore_case(name.substr(0, prefix.size()), prefix);
    };
    for (const std::string_view longitude : longitude_names)
        for (const std::string_view latitude : latitude_names)
            if (has_prefix(longitude_name, longitude) && has_prefix(latitude_name, latitude) &&
                equals_ignore_case(longitude_name.substr(longitude.size()), latitude_name.substr(latitude.size())))
                return true;
    return false;
}

}  // namespace

bool are_degree_names(std::string_view longitude_name, std::string_view latitude_name) {
    const bool has_longitude =
        contains_word(longitude_name, longitude_names) || contains_word(longitude_name, translated_longitude_names);
    const bool has_latitude =
        contains_word(latitude_name, latitude_names) || contains_word(latitude_name, translated_latitude_names);
    return (has_longitude && has_latitude) || differ_only_in_axis(longitude_name, latitude_name);
}

}  // namespace quadscope::io
