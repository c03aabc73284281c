#include "io/spreadsheet_text.hpp"

#include <algorithm>
#include <array>

#include "io/text.hpp"

namespace quadscope::io {
namespace {

/// Whether a spreadsheet would take the text for a formula, or for a number, date or truth value that it shows in
/// another form.
bool spreadsheet_would_change(std::string_view text) {
    using namespace std::string_view_literals;
    constexpr std::size_t max_displayed_digits = 11;
    if (text.empty()) return false;
    if (static_cast<unsigned char>(text.front()) <= ' ') return true;
    if ("=+-@'"sv.find(text.front()) != std::string_view::npos) return true;

    if (std::ranges::all_of(text, is_digit)) {
        return text.size() > max_displayed_digits || (text.size() > 1 && text.front() == '0');
    }
    std::string word;
    for (const char character : text) {
        if (is_digit(character) || " .,:/-+%$()"sv.find(character) != std::string_view::npos) continue;
        word += to_lower_case(character);
    }
    if (std::ranges::none_of(text, is_digit)) return word == "true" || word == "false";
    if (word == "e" || word == "t" || word == "am" || word == "pm")
        return is_digit(text.front()) || text.front() == '.';
    constexpr std::array months{"january"sv, "february"sv, "march"sv,     "april"sv,   "may"sv,      "june"sv,
                                "july"sv,    "august"sv,   "september"sv, "october"sv, "november"sv, "december"sv};
    return word.empty() ||
           (word.size() >= 3 && std::ranges::any_of(months, [&](auto month) { return month.starts_with(word); }));
}

}  // namespace

bool is_totals_label(std::string_view text) {
    constexpr std::string_view labels[] = {"total", "totals", "total:", "grand total", "sum", "합계"};
    return is_one_of(text, labels);
}

bool needs_apostrophe(std::string_view text) {
    return spreadsheet_would_change(text) || is_totals_label(text) || text.starts_with("\u00a0");
}

}  // namespace quadscope::io
