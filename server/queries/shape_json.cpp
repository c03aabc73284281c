#include "queries/shape_json.hpp"

#include <format>

#include "datasets/coordinates.hpp"
#include "protocol/rpc/call_schema.hpp"
#include "protocol/rpc/text_format.hpp"

namespace quadscope::queries {
namespace {

using protocol::json;
using protocol::param_reader;

constexpr std::string_view box_syntax = "four numbers [x0, y0, x1, y1] with x0 <= x1 and y0 <= y1";

point<double> to_point(const json& numbers) {
    return {numbers[0], numbers[1]};
}

box<double> read_query_box(const param_reader& params, std::string_view name) {
    const auto& numbers = params[name];
    const box<double> area{numbers[0], numbers[1], numbers[2], numbers[3]};
    if (area.y0 > area.y1) params.reject(name, box_syntax);
    return area;
}

}  // namespace

query_shape read_query_shape(const param_reader& params) {
    if (params.has("box")) return read_query_box(params, "box");
    if (params.has("center")) return circle<double>{to_point(params["center"]), params["radius"]};
    return nearest_query{to_point(params["point"]), static_cast<std::size_t>(params.get_integer("k"))};
}

query_shape read_query_shape(const param_reader& params, std::string_view name) {
    static const protocol::value_schema schema(json{{"$ref", "#/$defs/shape"}});
    common::throw_if_error(schema.validate(params[name], name));
    return params[name].is_object() ? read_query_shape(param_reader(params[name])) : read_query_box(params, name);
}

box<double> read_box(const param_reader& params, std::string_view name) {
    if (!params[name].is_array()) params.reject(name, box_syntax);
    const auto area = std::get<box<double>>(read_query_shape(params, name));
    if (area.x0 > area.x1) params.reject(name, box_syntax);
    return area;
}

void check_shape(const query_shape& shape, bool is_geographic, std::string_view name) {
    const auto throw_bad_params = [](const std::string& message) {
        throw common::request_error(common::error_kind::invalid_argument, message);
    };
    if (const auto* area = std::get_if<box<double>>(&shape)) {
        if (is_geographic || !globe::crosses_antimeridian(*area)) return;
        throw_bad_params(std::format("{} must be {}, got [{},{},{},{}]; only in a geographic room may it cross ±180",
                                     name, box_syntax, protocol::format_number(area->x0),
                                     protocol::format_number(area->y0), protocol::format_number(area->x1),
                                     protocol::format_number(area->y1)));
    }
    const auto* circle_shape = std::get_if<circle<double>>(&shape);
    const auto [x, y] = circle_shape != nullptr ? circle_shape->center : std::get<nearest_query>(shape).target;
    if (!is_geographic || datasets::is_latitude(y)) return;
    throw_bad_params(std::format("{} must be [longitude, latitude] with a latitude from -90 to 90, got [{},{}]",
                                 circle_shape != nullptr ? "center" : "point", protocol::format_number(x),
                                 protocol::format_number(y)));
}

json shape_to_json(const query_shape& shape) {
    if (const auto* area = std::get_if<box<double>>(&shape)) return datasets::get_edges(*area);
    if (const auto* circle_shape = std::get_if<circle<double>>(&shape)) {
        return {{"center", {circle_shape->center.x, circle_shape->center.y}}, {"radius", circle_shape->radius}};
    }
    const auto& nearest = std::get<nearest_query>(shape);
    return {{"point", {nearest.target.x, nearest.target.y}}, {"k", nearest.k}};
}

}  // namespace quadscope::queries
