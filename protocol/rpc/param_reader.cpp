#include "protocol/rpc/param_reader.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "protocol/rpc/text_format.hpp"

namespace quadscope::protocol {
namespace {

bool is_in_range(const json& value, double min_value, double max_value) {
    return value.is_number() && value.get<double>() >= min_value &&
           (max_value == param_reader::unbounded || value.get<double>() <= max_value);
}

}  // namespace

common::request_error make_parameter_error(std::string_view name, std::string_view allowed, std::string_view actual) {
    return {common::error_kind::invalid_argument, std::format("{} must be {}, got {}", name, allowed, actual)};
}

common::request_error make_unknown_parameter_error(std::string_view owner, std::string_view name,
                                                   std::string_view allowed_names) {
    return {common::error_kind::invalid_argument, std::format("{} has no parameter {}; it takes {}", owner, quote(name),
                                                              allowed_names.empty() ? "none" : allowed_names)};
}

common::request_error make_params_type_error(const json& params) {
    return make_parameter_error("params", "an object of names and values", quote(params));
}

std::string describe_number_range(bool is_integer, double min_value, double max_value) {
    const char* const noun = is_integer ? "a whole number" : "a number";
    if (std::isinf(min_value)) return noun;
    if (max_value >= param_reader::unbounded) return std::format("{} of {} or more", noun, format_number(min_value));
    return std::format("{} from {} to {}", noun, format_number(min_value), format_number(max_value));
}

param_reader::param_reader(const json& params) : params_(params) {
    if (!params.is_object()) throw make_params_type_error(params);
}

param_reader::param_reader(const json& params, std::span<const std::string_view> allowed, std::string_view owner)
    : param_reader(params) {
    for (auto member = params.begin(); member != params.end(); ++member) {
        if (std::ranges::find(allowed, member.key()) != allowed.end()) continue;
        throw make_unknown_parameter_error(owner, member.key(), join_values(allowed, ", "));
    }
}

const json& param_reader::operator[](std::string_view name) const {
    static const json absent;
    const auto member = params_.find(name);
    return member == params_.end() ? absent : *member;
}

void param_reader::reject(std::string_view name, std::string_view allowed) const {
    throw make_parameter_error(name, allowed, has(name) ? quote((*this)[name]) : "nothing");
}

bool param_reader::get_boolean(std::string_view name) const {
    const auto& value = (*this)[name];
    if (!value.is_boolean()) reject(name, "true or false");
    return value.get<bool>();
}

std::int64_t param_reader::get_integer(std::string_view name, std::int64_t min_value, std::int64_t max_value) const {
    const auto& value = (*this)[name];
    if (!is_in_range(value, static_cast<double>(min_value), static_cast<double>(max_value)) ||
        std::trunc(value.get<double>()) != value.get<double>()) {
        reject(name, describe_number_range(true, static_cast<double>(min_value), static_cast<double>(max_value)));
    }
    return static_cast<std::int64_t>(std::min<double>(value.get<double>(), unbounded));
}

double param_reader::get_number(std::string_view name, double min_value, double max_value) const {
    const auto& value = (*this)[name];
    if (!is_in_range(value, min_value, max_value)) reject(name, describe_number_range(false, min_value, max_value));
    return value.get<double>();
}

const std::string& param_reader::get_string(std::string_view name) const {
    const auto& value = (*this)[name];
    if (!value.is_string()) reject(name, "a string");
    return value.get_ref<const std::string&>();
}

const std::string& param_reader::get_choice(std::string_view name, std::span<const std::string_view> choices) const {
    const auto& value = (*this)[name];
    if (!value.is_string() || std::ranges::find(choices, get_string(name)) == choices.end()) {
        reject(name, std::format("one of {}", join_values(choices, ", ")));
    }
    return get_string(name);
}

}  // namespace quadscope::protocol
