// A scene declares each parameter once. Validation, the schema, `--set` and the page's controls derive from that
// declaration.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::scenes {

using protocol::json;

inline constexpr std::int64_t no_item_limit = std::numeric_limits<std::int64_t>::max();

/// What a room allows its scene.
struct scene_quota {
    unsigned thread_count = 1;
    std::int64_t max_items = no_item_limit;
    bool has_guest_limits = false;

    /// Throws request_error if `count` exceeds `max_items`.
    void check_item_count(std::size_t count) const;
};

struct integer_param {
    std::int64_t default_value, min, max;
    bool log_scale = false;
    std::optional<std::int64_t> slider_min;
    bool counts_items = false;              ///< The room's limit on items applies.
    std::optional<std::int64_t> guest_max;  ///< Applies in a guest room.
    std::vector<std::int64_t> values;       ///< If not empty, the only allowed values.
};
struct number_param {
    double default_value, min, max;
};
struct boolean_param {
    bool default_value;
};
struct choice_param {
    std::vector<std::string_view> choices;  ///< The first is the default.
};

struct parameter {
    std::string_view name, label;
    std::variant<integer_param, number_param, boolean_param, choice_param> type;
};

class parameter_table {
public:
    /// Throws request_error if the values are valid individually but not in combination.
    using validator = void (*)(const json& values);

    /// Adds `speed` and `seed`, which every scene has.
    parameter_table(std::string_view scene, std::vector<parameter> scene_parameters, validator validate = nullptr);

    json get_defaults() const;
    json build_schema(const scene_quota& quota) const;

    /// Returns `values` with `changes` applied. Throws request_error unless every change is valid and within
    /// `quota`.
    json apply_changes(json values, const json& changes, const scene_quota& quota) const;

    /// Clamps `values` to the limits of `quota`, and returns the names of the clamped parameters.
    std::vector<std::string> clamp_to_limits(json& values, const scene_quota& quota) const;

private:
    std::string error_context_;
    validator validate_;
    std::vector<parameter> parameters_;
    std::vector<std::string_view> names_;
};

}  // namespace quadscope::scenes
