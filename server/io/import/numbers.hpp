// Parses plain and localized numbers to the nearest double. Any other text, infinity included, gives NaN: a returned
// std::optional would pass through memory, which costs as much as the parsing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace quadscope::io {

/// Parses a finite number with a decimal point and no thousands separators.
double parse_plain_number(std::string_view text);

/// Accumulates the evidence for a file's decimal separator.
struct decimal_separator_detector {
    bool has_decimal_point = false, has_decimal_comma = false;   ///< Set by 1.5 or 1,234.5; by 1,5 or 1.234,5.
    std::string ambiguous_point_number, ambiguous_comma_number;  ///< The first like 1.234; the first like 1,234.

    void add(const decimal_separator_detector& other);
    /// Returns a number whose separator may be a thousands separator, or an empty string.
    std::string_view get_ambiguous_number() const;
};

/// Also accepts decimal commas and thousands separators. Without `separator`, a single comma or point is taken as the
/// decimal separator, and `detector` must be checked once the whole file is read.
double parse_number(std::string_view text, std::optional<char> separator, decimal_separator_detector& detector);

bool is_number(std::string_view text);

}  // namespace quadscope::io
