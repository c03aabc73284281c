#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <ranges>
#include <string>
#include <variant>

#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::protocol {

/// Writes JSON text in one pass. A reply can have millions of values, for which a `json` tree would take several times
/// the time and memory. The caller balances each `begin_` with an `end_`.
class json_writer {
public:
    json_writer& begin_object() { return open('{'); }
    json_writer& end_object() { return append("}"); }
    json_writer& begin_array() { return open('['); }
    json_writer& end_array() { return append("]"); }

    /// `name` must need no escaping.
    json_writer& write_key(std::string_view name) { return open('"').append(name).append("\":"); }
    json_writer& write_member(std::string_view name, const auto& value) { return write_key(name).write(value); }
    /// Starts the next value on a new line.
    json_writer& break_line() { return open('\n'); }

    /// Writes a boolean, a number, a string, a `json`, or a variant or range of those. A number has the shortest form
    /// that round-trips, and is null if it is not finite.
    template <class Value>
    json_writer& write(const Value& value) {
        if constexpr (std::same_as<Value, bool>) {
            return write_token(value ? "true" : "false");
        } else if constexpr (std::is_arithmetic_v<Value>) {
            if (!std::isfinite(value)) return write_token("null");
            std::array<char, 32> digits;
            return write_token({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr});
        } else if constexpr (std::same_as<Value, json> || std::convertible_to<Value, std::string_view>) {
            return write_token(to_text(value));
        } else if constexpr (std::ranges::range<const Value>) {
            begin_array();
            for (const auto& element : value) write(element);
            return end_array();
        } else {
            std::visit([this](const auto& alternative) { write(alternative); }, value);
            return *this;
        }
    }

    void reserve(std::size_t byte_count) { text_.reserve(byte_count); }
    std::string take_text() { return std::move(text_); }

private:
    json_writer& append(std::string_view text) {
        text_ += text;
        return *this;
    }
    json_writer& open(char character) { return write_token({&character, 1}); }
    /// Puts a comma before `token` if it follows a value.
    json_writer& write_token(std::string_view token) {
        const char last = text_.empty() ? '[' : text_.back();
        if (last != '[' && last != '{' && last != ':' && last != '\n') text_ += ',';
        return append(token);
    }

    std::string text_;
};

}  // namespace quadscope::protocol
