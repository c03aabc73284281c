#include "common/validation.hpp"

#include <array>
#include <charconv>

namespace quadscope::detail {

std::string format_numbers(std::initializer_list<double> values) {
    std::string text;
    for (const double value : values) {
        std::array<char, 32> digits{};
        text += text.empty() ? "(" : ", ";
        text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
    }
    return text + ")";
}

void throw_invalid_area(const box<double>& area) {
    throw std::invalid_argument("a query's box must not have an edge that is NaN, got " + format_box(area));
}

void throw_invalid_area(const circle<double>& area) {
    throw std::invalid_argument(
        "a query's point must be finite, and its distance must not be NaN, got (x, y, distance) = " +
        format_numbers({area.center.x, area.center.y, area.radius}));
}

}  // namespace quadscope::detail
