#include "protocol/rpc/call_schema.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "protocol/rpc/param_reader.hpp"
#include "protocol/rpc/text_format.hpp"

namespace quadscope::protocol {
namespace {

const json& get_root_schema() {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): #embed gives no size.
    static constexpr unsigned char text[] = {
#embed "../calls.schema.json"
    };
    static const json schema = json::parse(text);
    return schema;
}

bool is_checked_by_reader(std::string_view reference) {
    constexpr std::array<std::string_view, 4> names{"scene", "scene_params", "item", "id"};
    return std::ranges::contains(names, reference.substr(reference.rfind('/') + 1));
}

std::size_t count_code_points(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

}  // namespace

value_schema::value_schema(const json& definition) {
    if (definition.contains("$ref")) {
        const auto& reference = definition["$ref"].get_ref<const std::string&>();
        if (!is_checked_by_reader(reference))
            *this = value_schema(get_root_schema().at(json::json_pointer(reference.substr(1))));
        return;
    }
    for (const auto& [keyword, value] : definition.items()) {
        if (keyword == "type") {
            type_ = value.get<std::string>();
        } else if (keyword == "title") {
            title_ = value.get<std::string>();
        } else if (keyword == "const") {
            choices_.push_back(value);
        } else if (keyword == "enum") {
            choices_ = value.get<json::array_t>();
        } else if (keyword == "minimum" || keyword == "maximum") {
            (keyword == "minimum" ? minimum_ : maximum_) = value.get<double>();
        } else if (keyword == "minItems" || keyword == "maxItems" || keyword == "maxLength") {
            (keyword == "minItems" ? min_size_ : max_size_) = value.get<std::size_t>();
        } else if (keyword == "items") {
            element_.emplace_back(value);
        } else if (keyword == "required") {
            required_names_ = value.get<std::vector<std::string>>();
        } else if (keyword == "properties") {
            for (const auto& [name, schema] : value.items()) members_.push_back({name, value_schema(schema)});
        } else if (keyword == "oneOf") {
            for (const auto& schema : value) {
                const value_schema alternative(schema);
                if (alternative.alternatives_.empty()) alternatives_.push_back(alternative);
                alternatives_.append_range(alternative.alternatives_);
            }
        } else if (keyword != "description" && (keyword != "additionalProperties" || value != false)) {
            throw std::logic_error(std::format("calls.schema.json: parameters can't use the keyword {}", keyword));
        }
    }
}

bool value_schema::accepts_type(const json& value) const {
    if (type_ == "integer") return value.is_number() && std::trunc(value.get<double>()) == value.get<double>();
    return type_.empty() || type_ == value.type_name();
}

bool value_schema::accepts_value(const json& value) const {
    if (!accepts_type(value) || (!choices_.empty() && !std::ranges::contains(choices_, value))) return false;
    if (value.is_number()) return value.get<double>() >= minimum_ && value.get<double>() <= maximum_;
    if (value.is_string()) return type_.empty() || count_code_points(value.get_ref<const std::string&>()) <= max_size_;
    if (!value.is_array()) return true;
    if (value.size() < min_size_ || value.size() > max_size_) return false;
    return element_.empty() || std::ranges::all_of(value.get_ref<const json::array_t&>(), [&](const json& element) {
               return element_.front().validate(element, {}).has_value();
           });
}

const value_schema::member* value_schema::find_member(std::string_view name) const {
    const auto found = std::ranges::find(members_, name, &member::name);
    return found == members_.end() ? nullptr : &*found;
}

bool value_schema::matches_member_names(const json& object) const {
    return std::ranges::all_of(object.get_ref<const json::object_t&>() | std::views::keys,
                               [&](const std::string& name) { return find_member(name) != nullptr; }) &&
           std::ranges::any_of(required_names_, [&](const std::string& name) { return object.contains(name); });
}

common::expected<> value_schema::validate(const json& value, std::string_view name, std::string_view owner) const {
    if (type_.empty() && choices_.empty() && alternatives_.empty()) return {};
    for (const auto& alternative : alternatives_) {
        if (alternative.accepts_type(value) && (!value.is_object() || alternative.matches_member_names(value)))
            return alternative.validate(value, name, owner);
    }
    if (!alternatives_.empty() || !accepts_value(value)) return reject(name, quote(value));
    return value.is_object() ? validate_members(value, owner.empty() ? name : owner) : common::expected<>();
}

common::expected<> value_schema::validate_members(const json& object, std::string_view owner) const {
    for (const auto& [name, value] : object.get_ref<const json::object_t&>()) {
        const auto* const found = find_member(name);
        if (found == nullptr) {
            const auto names = members_ | std::views::transform(&member::name);
            return std::unexpected(make_unknown_parameter_error(owner, name, join_values(names, ", ")));
        }
        if (auto result = found->schema.validate(value, name); !result) return result;
    }
    for (const auto& name : required_names_) {
        if (!object.contains(name) && !find_member(name)->schema.validate(json(), name))
            return find_member(name)->schema.reject(name, "nothing");
    }
    return {};
}

std::string value_schema::describe_allowed_values() const {
    if (!title_.empty()) return title_;
    if (!choices_.empty())
        return (choices_.size() > 1 ? "one of " : "") + join_values(choices_ | std::views::transform(to_text), ", ");
    if (!alternatives_.empty())
        return "one of: " +
               join_values(alternatives_ | std::views::transform(&value_schema::describe_allowed_values), "; ");
    if (type_ == "integer" || type_ == "number") return describe_number_range(type_ == "integer", minimum_, maximum_);
    if (type_ == "boolean") return "true or false";
    if (type_ == "object") return required_names_.empty() ? "an object" : join_values(required_names_, " and ");
    if (type_ != "string") return type_ == "array" ? "an array" : type_;
    const bool has_limit = max_size_ != std::numeric_limits<std::size_t>::max();
    return has_limit ? std::format("a string of at most {} characters", max_size_) : "a string";
}

std::unexpected<common::request_error> value_schema::reject(std::string_view name, std::string_view actual) const {
    return std::unexpected(make_parameter_error(name, describe_allowed_values(), actual));
}

std::vector<call_definition> list_call_definitions() {
    std::vector<call_definition> definitions;
    for (const auto& call : get_root_schema()["$defs"]["call"]["oneOf"]) {
        const auto& members = call["properties"];
        definitions.push_back({members["method"]["const"].get<std::string>(), value_schema(members["params"])});
    }
    return definitions;
}

}  // namespace quadscope::protocol
