#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <initializer_list>
#include <string>

namespace quadscope::bench {

/// Returns three significant digits, or a dash for a value that was not measured.
inline std::string format_number(double value) {
    if (!(value > 0)) return "-";
    char text[64];
    std::snprintf(text, sizeof text, "%.*f", std::max(0, 2 - static_cast<int>(std::floor(std::log10(value)))), value);
    return text;
}

inline std::string format_with_commas(std::size_t value) {
    if (value < 1000) return std::to_string(value);
    return format_with_commas(value / 1000).append(",").append(std::to_string(1000 + value % 1000), 1);
}

/// Prints Markdown, and records whether all targets and checks passed.
class report {
public:
    static void print_section(const std::string& title, const std::string& text) {
        std::printf("### %s\n\n%s\n", title.c_str(), text.c_str());
    }

    static void print_table_header(std::initializer_list<std::string> columns) {
        std::printf("\n");
        print_row(columns);
        for (std::size_t i = 0; i < columns.size(); ++i) std::printf("|---");
        std::printf("|\n");
    }

    static void print_row(std::initializer_list<std::string> cells) {
        for (const std::string& cell : cells) std::printf("| %s ", cell.c_str());
        std::printf("|\n");
        std::fflush(stdout);
    }

    /// Records `is_met`, and returns the text of the table cell.
    std::string check_target(bool is_met, const std::string& target) {
        passed_ &= is_met;
        return target + (is_met ? ": met" : ": **MISSED**");
    }

    std::string check_speedup(double speedup, double target) {
        char text[32];
        std::snprintf(text, sizeof text, "%gx", target);
        return check_target(speedup >= target, text);
    }

    void require(bool condition, const std::string& error_message) {
        passed_ &= condition;
        if (!condition) std::fprintf(stderr, "%s\n", error_message.c_str());
    }

    [[nodiscard]] bool passed() const { return passed_; }

private:
    bool passed_ = true;
};

}  // namespace quadscope::bench
