// Formatting for messages and reports that std::format has no specifier for.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <format>
#include <iterator>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace quadscope::protocol {

/// Returns the shortest digits that read back as `number`, with an exponent only below 1e-4 and from 1e16.
/// `std::format("{}", 100000.0)` gives "1e+05" instead.
template <std::floating_point Number>
std::string format_number(Number number) {
    const Number magnitude = std::abs(number);
    const bool is_fixed = magnitude == 0 || (magnitude >= Number(1e-4) && magnitude < Number(1e16));
    std::array<char, 32> digits;
    const auto notation = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, notation).ptr};
}

std::string format_number(std::integral auto number) {
    return std::to_string(number);
}

/// Formats each of `values` with "{}", and puts `separator` between them.
std::string join_values(std::ranges::input_range auto&& values, std::string_view separator) {
    std::string text;
    std::string_view prefix;
    for (const auto& value : values) {
        std::format_to(std::back_inserter(text), "{}{}", std::exchange(prefix, separator), value);
    }
    return text;
}

}  // namespace quadscope::protocol
