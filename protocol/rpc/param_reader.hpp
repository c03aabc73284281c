#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::protocol {

/// "`name` must be `allowed`, got `actual`".
common::request_error make_parameter_error(std::string_view name, std::string_view allowed, std::string_view actual);
/// `owner` is a method or a scene. `allowed_names` is empty if it has no parameters.
common::request_error make_unknown_parameter_error(std::string_view owner, std::string_view name,
                                                   std::string_view allowed_names);
/// For `params` that are not an object.
common::request_error make_params_type_error(const json& params);
/// Such as "a whole number from 1 to 1024". An infinite limit is omitted.
std::string describe_number_range(bool is_integer, double min_value, double max_value);

/// Reads named parameters. Each getter throws a request_error that names the parameter, the allowed values and the
/// actual value.
class param_reader {
public:
    /// Throws unless `params` is an object.
    explicit param_reader(const json& params);
    /// Also throws unless all names are in `allowed`. `owner` is the method or scene that the error message names.
    param_reader(const json& params, std::span<const std::string_view> allowed, std::string_view owner);

    bool has(std::string_view name) const { return params_.contains(name); }
    const json& get_params() const { return params_; }
    /// Null if it is absent.
    const json& operator[](std::string_view name) const;

    bool get_boolean(std::string_view name) const;
    /// A boolean that is false if it is absent.
    bool get_flag(std::string_view name) const { return has(name) && get_boolean(name); }
    std::int64_t get_integer(std::string_view name, std::int64_t min_value = 0,
                             std::int64_t max_value = unbounded) const;
    double get_number(std::string_view name, double min_value, double max_value = unbounded) const;
    const std::string& get_string(std::string_view name) const;
    const std::string& get_choice(std::string_view name, std::span<const std::string_view> choices) const;

    [[noreturn]] void reject(std::string_view name, std::string_view allowed) const;

    static constexpr std::int64_t unbounded = std::int64_t{1} << 53;

private:
    const json& params_;
};

}  // namespace quadscope::protocol
