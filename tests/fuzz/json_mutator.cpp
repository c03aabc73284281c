// A mutator for JSON lines. The parser rejects nearly every byte-level mutation, so most mutations change JSON values.
#include <cstring>
#include <random>

#include "input.hpp"
#include "protocol/rpc/json_rpc.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace quadscope::fuzz {
namespace {

using protocol::json;
using random_engine = std::minstd_rand;

const json edge_case_values = json::parse(R"([
    0, -0.0, 1, -1, 2, 3, 17, 32, 0.5, 90, -90, 180, -180, 360, 200, 500, 1024, 16384, 1e6, -1e6, 2e7, 1e-6, 1e-30,
    1e-45, 1e-300, 5e-324, 3.4e38, 3.5e38, -3.5e38, 1e154, 1e300, 1.7976931348623157e308, -1.7976931348623157e308,
    1.0000000000000002, 2147483648, 4294967295, 4294967296, 9007199254740992, -9007199254740993, 9223372036854775807,
    -9223372036854775808, 18446744073709551615, null, true, false, "", "a", "=1", "\u0000\r\n\"", "é한", [], {}])");

template <class List>
auto& pick_random(List& list, random_engine& random) {
    return list[random() % list.size()];
}

void collect_values(json& value, std::vector<json*>& values) {
    values.push_back(&value);
    if (!value.is_structured()) return;
    for (auto& member : value) collect_values(member, values);
}

/// Mutates a value inside `message`. `source_message` supplies valid values and members.
void mutate_value(json& message, json source_message, random_engine& random) {
    std::vector<json*> target_values, source_values;
    collect_values(message, target_values);
    collect_values(source_message, source_values);
    // The later values are the deeper ones, and the first are a call's envelope.
    auto& value = *target_values[std::max(random() % target_values.size(), random() % target_values.size())];
    const auto& source_value = *pick_random(source_values, random);
    if (value.is_structured() && !value.empty() && random() % 3 == 0) {
        value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(random() % value.size())));
    } else if (value.is_object() && source_value.is_object()) {
        value.update(source_value);
    } else if (value.is_array() && !value.empty()) {
        value.push_back(json(pick_random(value, random)));
    } else if (value.is_number() && random() % 3 == 0) {
        value = value.get<double>() * std::uniform_real_distribution(-1.0, 3.0)(random);
    } else {
        value = random() % 4 == 0 ? source_value : pick_random(edge_case_values, random);
    }
}

std::vector<std::string> split_lines(std::string_view text) {
    std::vector<std::string> lines;
    while (!text.empty()) lines.emplace_back(take_until(text, '\n'));
    return lines;
}

/// Returns 0 if the lines don't fit.
std::size_t write_lines(const std::vector<std::string>& lines, std::uint8_t* out, std::size_t max_size) {
    std::string text;
    for (const auto& line : lines) text += line + '\n';
    if (text.size() > max_size) return 0;
    std::ranges::copy(text, out);
    return text.size();
}

json parse_or_null(const std::string& line) {
    try {
        return protocol::parse_message(line, 64);
    } catch (const common::request_error&) {
        return {};
    }
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
    random_engine random(seed);
    auto lines = split_lines(as_text(data, size));
    if (lines.empty() || random() % 4 == 0) return LLVMFuzzerMutate(data, size, max_size);
    auto& line = pick_random(lines, random);
    auto message = parse_or_null(line);
    if (message.is_null()) return LLVMFuzzerMutate(data, size, max_size);
    mutate_value(message, parse_or_null(pick_random(lines, random)), random);
    line = protocol::to_text(message);
    const auto written = write_lines(lines, data, max_size);
    return written > 0 ? written : LLVMFuzzerMutate(data, size, max_size);
}

/// Joins the first lines of one input with the last lines of another, so that calls run against a different scene.
extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second, std::size_t second_size, std::uint8_t* out,
                                                 std::size_t max_size, unsigned seed) {
    random_engine random(seed);
    auto lines = split_lines(as_text(first, first_size));
    const auto second_lines = split_lines(as_text(second, second_size));
    if (lines.empty() || second_lines.empty()) return 0;
    lines.resize(1 + random() % lines.size());
    lines.insert(lines.end(), second_lines.begin() + static_cast<std::ptrdiff_t>(random() % second_lines.size()),
                 second_lines.end());
    return write_lines(lines, out, max_size);
}

}  // namespace quadscope::fuzz
