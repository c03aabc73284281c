#include "io/import/iso_time.hpp"

#include <chrono>

#include "io/text.hpp"

namespace quadscope::io {
namespace {

/// Consumes a time string from left to right. Errors are sticky, and `is_fully_parsed` reports them.
class time_scanner {
public:
    explicit time_scanner(std::string_view text) : remaining_(text) {}

    bool is_at_end() const { return remaining_.empty(); }
    bool is_fully_parsed() const { return remaining_.empty() && !has_error_; }
    bool is_at_digit() const { return !remaining_.empty() && is_digit(remaining_.front()); }
    bool is_at_single_digit_hour() const { return remaining_.size() > 1 && remaining_[1] == ':'; }

    bool consume(std::string_view token) {
        const bool is_next = equals_ignore_case(remaining_.substr(0, token.size()), token);
        if (is_next) remaining_.remove_prefix(token.size());
        return is_next;
    }

    int read_number(int digits, int max_value) {
        int value = 0;
        for (; digits > 0 && is_at_digit(); --digits) value = 10 * value + read_digit();
        has_error_ |= digits > 0 || value > max_value;
        return value;
    }

    double read_fraction() {
        constexpr double max_scale = 1e15;
        has_error_ |= !is_at_digit();
        double value = 0, scale = 1;
        while (is_at_digit()) {
            const int digit = read_digit();
            if (scale >= max_scale) continue;
            value = 10 * value + digit;
            scale *= 10;
        }
        return value / scale;
    }

private:
    int read_digit() {
        const int digit = remaining_.front() - '0';
        remaining_.remove_prefix(1);
        return digit;
    }

    std::string_view remaining_;
    bool has_error_ = false;
};

/// hh, hh:mm or hh:mm:ss.sss, with or without the colons. Before a colon, the hour may have one digit.
double read_time_of_day(time_scanner& scanner) {
    double seconds = 3600 * scanner.read_number(scanner.is_at_single_digit_hour() ? 1 : 2, 24);
    if (!scanner.consume(":") && !scanner.is_at_digit()) return seconds;
    seconds += 60 * scanner.read_number(2, 59);
    if (!scanner.consume(":") && !scanner.is_at_digit()) return seconds;
    seconds += scanner.read_number(2, 60);
    return scanner.consume(".") || scanner.consume(",") ? seconds + scanner.read_fraction() : seconds;
}

double read_utc_offset(time_scanner& scanner) {
    scanner.consume(" ");
    if (scanner.consume("Z") || scanner.consume("UTC")) return 0;
    if (scanner.consume("+")) return read_time_of_day(scanner);
    return scanner.consume("-") ? -read_time_of_day(scanner) : 0;
}

}  // namespace

std::optional<double> parse_iso_time(std::string_view input) {
    using namespace std::chrono;
    time_scanner scanner(input);
    const year parsed_year(scanner.read_number(4, 9999));
    const bool has_dashes = scanner.consume("-");
    const month parsed_month(scanner.read_number(2, 12));
    const bool is_month = has_dashes && scanner.is_at_end();
    if (!is_month && scanner.consume("-") != has_dashes) return std::nullopt;
    const year_month_day date(parsed_year, parsed_month, day(is_month ? 1 : scanner.read_number(2, 31)));
    if (!date.ok()) return std::nullopt;

    double time = duration<double>(sys_days(date).time_since_epoch()).count();
    if (scanner.consume("T") || scanner.consume(" ")) {
        scanner.consume(" ");  // strftime's %k pads a one-digit hour with a space.
        time += read_time_of_day(scanner);
        time -= read_utc_offset(scanner);
    }
    return scanner.is_fully_parsed() ? std::optional(time) : std::nullopt;
}

}  // namespace quadscope::io
