#include "scenes/parameters.hpp"

#include <algorithm>
#include <format>
#include <limits>
#include <utility>

#include "protocol/rpc/param_reader.hpp"
#include "protocol/rpc/text_format.hpp"

namespace quadscope::scenes {
namespace {

using protocol::param_reader;

json get_default_value(const auto& type) {
    return type.default_value;
}
json get_default_value(const choice_param& type) {
    return type.choices.front();
}

json describe_parameter(const integer_param& type) {
    json entry{{"type", "integer"}, {"default", get_default_value(type)}, {"min", type.min}, {"max", type.max}};
    if (type.log_scale) entry["scale"] = "log";
    if (type.slider_min) entry["slider_min"] = *type.slider_min;
    if (!type.values.empty()) entry["values"] = type.values;
    return entry;
}
json describe_parameter(const number_param& type) {
    return {{"type", "number"}, {"default", get_default_value(type)}, {"min", type.min}, {"max", type.max}};
}
json describe_parameter(const boolean_param& type) {
    return {{"type", "boolean"}, {"default", get_default_value(type)}};
}
json describe_parameter(const choice_param& type) {
    return {{"type", "choice"}, {"default", get_default_value(type)}, {"choices", type.choices}};
}
json describe_parameter(const parameter& param) {
    return std::visit([](const auto& type) { return describe_parameter(type); }, param.type);
}

json read_value(const param_reader& params, std::string_view name, const integer_param& type) {
    if (!type.values.empty() && std::ranges::none_of(type.values, [&](auto value) { return params[name] == value; })) {
        params.reject(name, std::format("one of {}", protocol::join_values(type.values, ", ")));
    }
    return params.get_integer(name, type.min, type.max);
}
json read_value(const param_reader& params, std::string_view name, const number_param& type) {
    return params.get_number(name, type.min, type.max);
}
json read_value(const param_reader& params, std::string_view name, const boolean_param& /*type*/) {
    return params.get_boolean(name);
}
json read_value(const param_reader& params, std::string_view name, const choice_param& type) {
    return params.get_choice(name, type.choices);
}

/// Returns the room's limit for `param` if `value` exceeds it.
std::optional<std::int64_t> find_exceeded_limit(const parameter& param, const json& value, const scene_quota& quota) {
    const auto* type = std::get_if<integer_param>(&param.type);
    if (type == nullptr) return std::nullopt;
    const auto limit = type->counts_items ? quota.max_items : quota.has_guest_limits ? type->guest_max : std::nullopt;
    return limit && value.get<std::int64_t>() > *limit ? limit : std::nullopt;
}

}  // namespace

void scene_quota::check_item_count(std::size_t count) const {
    if (std::cmp_less_equal(count, max_items)) return;
    throw common::request_error(
        common::error_kind::result_too_large,
        std::format("a guest room is limited to {} items, and this would be {}", max_items, count));
}

parameter_table::parameter_table(std::string_view scene, std::vector<parameter> scene_parameters, validator validate)
    : error_context_(std::format("the scene {}", scene)),
      validate_(validate),
      parameters_(std::move(scene_parameters)) {
    parameters_.push_back({"speed", "Speed", number_param{1, 0, 4}});
    parameters_.push_back({"seed", "Seed", integer_param{1, 0, std::numeric_limits<std::uint32_t>::max()}});
    for (const auto& param : parameters_) names_.push_back(param.name);
}

json parameter_table::get_defaults() const {
    auto values = json::object();
    for (const auto& param : parameters_) {
        values[param.name] = std::visit([](const auto& type) { return get_default_value(type); }, param.type);
    }
    return values;
}

json parameter_table::build_schema(const scene_quota& quota) const {
    json entries = json::object();
    for (const auto& param : parameters_) {
        json entry = describe_parameter(param);
        entry["label"] = param.label;
        entry["order"] = entries.size();
        if (const auto limit = find_exceeded_limit(param, entry.value("max", json()), quota)) {
            entry["max"] = *limit;
            if (entry.contains("values")) {
                std::erase_if(entry["values"].get_ref<json::array_t&>(),
                              [&](const json& value) { return value > *limit; });
            }
        }
        entries[param.name] = std::move(entry);
    }
    return entries;
}

json parameter_table::apply_changes(json values, const json& changes, const scene_quota& quota) const {
    const param_reader params(changes, names_, error_context_);
    for (const auto& param : parameters_) {
        if (!params.has(param.name)) continue;
        values[param.name] =
            std::visit([&](const auto& type) { return read_value(params, param.name, type); }, param.type);
    }
    for (const auto& param : parameters_) {
        const auto limit = find_exceeded_limit(param, values[param.name], quota);
        if (!limit) continue;
        throw common::request_error(common::error_kind::result_too_large,
                                    std::format("{} is limited to {} in a guest room, got {}", param.name, *limit,
                                                protocol::quote(values[param.name])));
    }
    if (validate_ != nullptr) validate_(values);
    return values;
}

std::vector<std::string> parameter_table::clamp_to_limits(json& values, const scene_quota& quota) const {
    std::vector<std::string> clamped_names;
    for (const auto& param : parameters_) {
        const auto limit = find_exceeded_limit(param, values[param.name], quota);
        if (!limit) continue;
        values[param.name] = *limit;
        clamped_names.emplace_back(param.name);
    }
    return clamped_names;
}

}  // namespace quadscope::scenes
