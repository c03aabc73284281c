#include "io/import/numbers.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "io/text.hpp"

namespace quadscope::io {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Whether the text is an integer such as -12,345,678 with `separator` between its groups.
bool is_grouped(std::string_view text, char separator) {
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') return false;
    for (std::size_t index = 0; index < text.size(); ++index)
        if ((text.size() - index) % 4 == 0 ? text[index] != separator : !is_digit(text[index])) return false;
    return true;
}

void record_single_separator(std::string_view text, char separator, decimal_separator_detector& detector) {
    bool& is_confirmed = separator == '.' ? detector.has_decimal_point : detector.has_decimal_comma;
    std::string& ambiguous_number =
        separator == '.' ? detector.ambiguous_point_number : detector.ambiguous_comma_number;
    if (is_grouped(text, separator)) {
        if (ambiguous_number.empty()) ambiguous_number = text;
    } else if (!is_confirmed) {
        is_confirmed = text.find(separator) != std::string_view::npos;
    }
}

/// Replaces the Unicode minus sign and no-break spaces by ASCII characters.
std::string normalize_to_ascii(std::string_view text) {
    constexpr std::pair<std::string_view, char> replacements[] = {{"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}};
    std::string result;
    while (!text.empty()) {
        const auto* replacement =
            static_cast<unsigned char>(text.front()) < 0x80
                ? std::end(replacements)
                : std::ranges::find_if(replacements, [&](auto entry) { return text.starts_with(entry.first); });
        const bool is_replaced = replacement != std::end(replacements);
        result += is_replaced ? replacement->second : text.front();
        text.remove_prefix(is_replaced ? replacement->first.size() : 1);
    }
    return result;
}

constexpr char get_other_separator(char separator) {
    return separator == '.' ? ',' : '.';
}

/// Returns the last comma or point. If that repeats, it is the thousands separator, and the other one is returned.
char guess_decimal_separator(std::string_view text) {
    const std::size_t point = text.rfind('.'), comma = text.rfind(',');
    const std::size_t last =
        comma == std::string_view::npos || (point != std::string_view::npos && point > comma) ? point : comma;
    if (last == std::string_view::npos) return '.';
    return text.find(text[last]) == last ? text[last] : get_other_separator(text[last]);
}

/// Parses a number with locale-specific decimal and thousands separators.
double parse_localized_number(std::string_view text, std::optional<char> separator,
                              decimal_separator_detector& detector) {
    const std::string ascii_text = normalize_to_ascii(text);
    const char decimal = separator ? *separator : guess_decimal_separator(ascii_text);
    const std::size_t separator_offset = ascii_text.find(decimal);
    const std::string_view integer_part = std::string_view(ascii_text).substr(0, separator_offset);
    const bool has_group_separators = is_grouped(integer_part, get_other_separator(decimal));
    if (!has_group_separators && integer_part.find(get_other_separator(decimal)) != std::string_view::npos)
        return not_a_number;

    std::string normalized(integer_part);
    if (has_group_separators) std::erase(normalized, get_other_separator(decimal));
    if (is_grouped(integer_part, ' ')) std::erase(normalized, ' ');
    if (separator_offset != std::string_view::npos) normalized.append(1, '.').append(ascii_text, separator_offset + 1);
    const double value = parse_plain_number(normalized);
    if (std::isnan(value)) return value;
    if (has_group_separators) (decimal == '.' ? detector.has_decimal_point : detector.has_decimal_comma) = true;
    if (!has_group_separators) record_single_separator(ascii_text, decimal, detector);
    return value;
}

}  // namespace

double parse_plain_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument || end != text.data() + text.size()) return not_a_number;
    // from_chars does not say whether the number is too large or rounds to zero.
    if (error == std::errc::result_out_of_range) value = std::strtod(std::string(text).c_str(), nullptr);
    return std::isfinite(value) ? value : not_a_number;
}

void decimal_separator_detector::add(const decimal_separator_detector& other) {
    has_decimal_point |= other.has_decimal_point;
    has_decimal_comma |= other.has_decimal_comma;
    if (ambiguous_point_number.empty()) ambiguous_point_number = other.ambiguous_point_number;
    if (ambiguous_comma_number.empty()) ambiguous_comma_number = other.ambiguous_comma_number;
}

std::string_view decimal_separator_detector::get_ambiguous_number() const {
    if (!ambiguous_comma_number.empty() && (has_decimal_point || !has_decimal_comma)) return ambiguous_comma_number;
    return has_decimal_comma ? std::string_view(ambiguous_point_number) : std::string_view();
}

double parse_number(std::string_view text, std::optional<char> separator, decimal_separator_detector& detector) {
    if (separator != ',') {
        if (const double value = parse_plain_number(text); !std::isnan(value)) {
            record_single_separator(text, '.', detector);
            return value;
        }
    }
    return parse_localized_number(text, separator, detector);
}

bool is_number(std::string_view text) {
    decimal_separator_detector unused;
    return !std::isnan(parse_number(text, std::nullopt, unused));
}

}  // namespace quadscope::io
