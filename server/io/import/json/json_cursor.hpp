// Traverses JSON values with simdjson's On-Demand parser. Each value must be read or skipped exactly once.
#pragma once

#include <simdjson.h>

#include <string_view>

#include "io/file_limits.hpp"
#include "io/import/row_batch.hpp"
#include "io/text.hpp"

namespace quadscope::io {

/// Thrown during traversal. json_document catches it, and adds the location to make a request_error.
struct json_error {
    simdjson::error_code code;
};

template <class Value>
simdjson_inline Value unwrap_result(simdjson::simdjson_result<Value> result) {
    if (result.error() != simdjson::SUCCESS) throw json_error{result.error()};
    return std::move(result).value_unsafe();
}

class json_value {
public:
    json_value(simdjson::ondemand::value value, std::size_t depth)
        : value_(value), depth_(depth), first_(*value_.raw_json_token().data()) {}

    bool is_object() const { return first_ == '{'; }
    bool is_array() const { return first_ == '['; }

    /// Calls `visit(key, value)`.
    template <class Visit>
    void for_each_member(Visit&& visit) {
        require_depth();
        for (auto result : unwrap_result(value_.get_object())) {
            // GCC 16 copies a field through the stack, so `unwrap_result` would make a GeoJSON import a quarter slower.
            if (result.error() != simdjson::SUCCESS) throw json_error{result.error()};
            simdjson::ondemand::field& member = result.value_unsafe();
            const std::string_view key = read_key(member);
            json_value child(member.value(), depth_ + 1);
            visit(key, child);
        }
    }

    template <class Visit>
    void for_each_element(Visit&& visit) {
        require_depth();
        for (auto result : unwrap_result(value_.get_array())) {
            json_value child(unwrap_result(result), depth_ + 1);
            visit(child);
        }
    }

    /// Validates the structure but not the literals, so that a NaN in an unused member is accepted.
    void skip() {
        if (is_object()) {
            for_each_member([](std::string_view, json_value& child) { child.skip(); });
        } else if (is_array()) {
            for_each_element([](json_value& child) { child.skip(); });
        } else if (first_ == '"') {
            unwrap_result(value_.get_raw_json_string());
        } else {
            require_literal();
        }
    }

    /// The cell's text is valid until the next chunk is parsed.
    cell read_cell() {
        if (first_ == '"') return {trim(unwrap_result(value_.get_string())), cell::kind::text};
        if (is_object() || is_array()) {
            skip();
            return {.type = cell::kind::json_container};
        }
        require_literal();
        const std::string_view token = trim(value_.raw_json_token());
        return {token == "null" ? std::string_view() : token, cell::kind::json_literal};
    }

private:
    /// Fast path: a key without an escape sequence needs no copy.
    static std::string_view read_key(simdjson::ondemand::field& member) {
        const char* const start = member.key().raw();
        const char* end = start;
        while (*end != '"' && *end != '\\') ++end;
        return *end == '"' ? std::string_view(start, end) : unwrap_result(member.unescaped_key());
    }

    void require_depth() const {
        if (depth_ > max_nesting) throw json_error{simdjson::DEPTH_ERROR};
    }

    void require_literal() const {
        const bool is_letter = to_lower_case(first_) >= 'a' && to_lower_case(first_) <= 'z';
        if (!is_digit(first_) && first_ != '-' && first_ != '+' && first_ != '.' && !is_letter)
            throw json_error{simdjson::TAPE_ERROR};
    }

    simdjson::ondemand::value value_;
    std::size_t depth_;  ///< 1 for the root.
    char first_;
};

/// Assigns `parsed_cell` to `target`, or marks `target` as repeated if it is already assigned.
inline void assign_cell(cell& target, const cell& parsed_cell) {
    target = target.type == cell::kind::missing ? parsed_cell : cell{.type = cell::kind::repeated};
}

/// Reads `value` into each cell whose mapped column is named `key`. Skips `value` if there is none.
inline void assign_mapped_cells(row_cells& cells, const column_mapping& mapping, std::string_view key,
                                json_value& value) {
    key = trim(key);
    std::optional<cell> parsed_cell;
    for (std::size_t role = 0; role < column_role::count; ++role) {
        if (!mapping.columns[role] || mapping.columns[role]->name != key) continue;
        if (!parsed_cell) parsed_cell = value.read_cell();
        assign_cell(cells[role], *parsed_cell);
    }
    if (!parsed_cell) value.skip();
}

}  // namespace quadscope::io
