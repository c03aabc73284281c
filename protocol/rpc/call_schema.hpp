// Validation by calls.schema.json, which is embedded in the program.
#pragma once

#include <limits>
#include <vector>

#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::protocol {

/// One definition of the schema, compiled. It implements only the keywords that parameters use. A general validator
/// would not name the parameter, the allowed values and the actual value, and is too slow for every `stream.ack`.
///
/// The definitions `scene`, `scene_params`, `item` and `id` accept any value here. The scene registry and the dataset
/// check those as they read them.
class value_schema {
public:
    /// Throws std::logic_error for a keyword that it does not implement.
    explicit value_schema(const json& definition);

    /// An error message calls `value` by `name`, and the owner of an unknown member by `owner`, if that is not empty.
    common::expected<> validate(const json& value, std::string_view name, std::string_view owner = {}) const;

private:
    struct member;

    bool accepts_type(const json& value) const;
    bool accepts_value(const json& value) const;
    /// Whether `object` has only members of this definition, and one that it requires.
    bool matches_member_names(const json& object) const;
    const member* find_member(std::string_view name) const;
    common::expected<> validate_members(const json& object, std::string_view owner) const;
    std::string describe_allowed_values() const;
    std::unexpected<common::request_error> reject(std::string_view name, std::string_view actual) const;

    std::string type_, title_;
    json::array_t choices_;  ///< If not empty, the only allowed values.
    double minimum_ = -std::numeric_limits<double>::infinity(), maximum_ = std::numeric_limits<double>::infinity();
    std::size_t min_size_ = 0, max_size_ = std::numeric_limits<std::size_t>::max();
    std::vector<value_schema> element_;  ///< Empty, or the definition of an array's elements.
    std::vector<value_schema> alternatives_;
    std::vector<member> members_;
    std::vector<std::string> required_names_;
};

struct value_schema::member {
    std::string name;
    value_schema schema;
};

struct call_definition {
    std::string method;
    value_schema params;
};

std::vector<call_definition> list_call_definitions();

}  // namespace quadscope::protocol
