// Reads test files from text, and describes the result.
#pragma once

#include <gtest/gtest.h>

#include <format>

#include "datasets/coordinates.hpp"
#include "io/report_json.hpp"
#include "protocol/rpc/text_format.hpp"

namespace quadscope::io::import_test {

using option_map = std::map<std::string, std::string>;
using protocol::json;

struct test_case {
    std::string text;
    std::string expected;
    option_map options = {};
};

/// Detects JSON by the first character of `text`, to keep the test tables short.
inline file_items read_text(const std::string& text, const option_map& options = {}, std::int64_t max_items = 1'000'000,
                            unsigned threads = 1) {
    const bool is_json = text.starts_with('{') || text.starts_with('[');
    return read_items({.bytes = text, .name = is_json ? "a.json" : "a.csv", .options = parse_read_options(options)},
                      max_items, threads);
}

/// Such as `a 1 2; b 3 4 @5; !2 y is empty`: the items, then the rejections. An error is `error: ` and its message.
inline std::string describe_result(const std::string& text, const option_map& options = {}) {
    try {
        const auto [items, report] = read_text(text, options);
        std::vector<std::string> parts;
        for (std::uint32_t index = 0; index < items.size(); ++index) {
            const auto id = items.get_ids()[index];
            const auto* const name = std::get_if<std::string_view>(&id);
            std::string part = name != nullptr ? std::string(*name) : std::format("#{}", std::get<std::int64_t>(id));
            const auto edges = datasets::get_edges(items.get_geometry()[index]);
            for (const double edge : std::span(edges).first(items.get_geometry().holds_boxes ? 4 : 2))
                part += ' ' + protocol::format_number(edge);
            if (items.get_times() != nullptr) part += " @" + protocol::format_number(items.get_times()->values[index]);
            parts.push_back(part);
        }
        for (const auto& [row, reason] : report.rejections) parts.push_back(std::format("!{} {}", row, reason));
        return protocol::join_values(parts, "; ");
    } catch (const common::request_error& error) {
        return std::format("error: {}", error.what());
    }
}

/// An expected text that ends with * matches as a prefix.
inline void check_cases(const std::vector<test_case>& cases) {
    for (const auto& [text, expected, options] : cases) {
        std::string actual = describe_result(text, options);
        if (expected.ends_with('*') && actual.starts_with(expected.substr(0, expected.size() - 1))) actual = expected;
        EXPECT_EQ(actual, expected) << text.substr(0, 300);
    }
}

inline json get_error_details(const std::string& text, const option_map& options = {}) {
    try {
        read_text(text, options);
    } catch (const common::request_error& error) {
        return json::parse(error.details);
    }
    return "it loaded";
}

inline std::string make_geometry(std::string_view type, std::string_view coordinates) {
    return std::format(R"({{"type":"{}","coordinates":{}}})", type, coordinates);
}

inline std::string make_feature(std::string_view shape, std::string_view members = "") {
    return std::format(R"({{"type":"Feature",{}"geometry":{}}})", members, shape);
}

inline std::string make_collection(const std::vector<std::string>& features, std::string_view last_members = "") {
    return std::format(R"({{"type":"FeatureCollection","features":[{}]{}}})", protocol::join_values(features, ","),
                       last_members);
}

inline const std::string point_geometry = make_geometry("Point", "[1,2]");

}  // namespace quadscope::io::import_test
