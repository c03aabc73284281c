#include "datasets/item_json.hpp"

#include <cmath>
#include <format>
#include <utility>

#include "datasets/coordinates.hpp"
#include "protocol/rpc/text_format.hpp"

namespace quadscope::datasets {
namespace {

using common::error_kind;
using common::request_error;
using protocol::json;

constexpr std::string_view box_syntax = "four numbers [x0, y0, x1, y1] with y0 <= y1";

[[noreturn]] void reject(std::string_view parameter_name, std::size_t index, std::string_view member,
                         std::string_view expected, const std::string& actual) {
    throw request_error(error_kind::invalid_argument,
                        std::format("{}[{}]{} must be {}, got {}", parameter_name, index, member, expected, actual));
}

item_id read_id(const json& value, std::string_view parameter_name, std::size_t index, std::string_view member) {
    constexpr auto max_integer = protocol::param_reader::unbounded;
    if (const auto* text = value.get_ptr<const std::string*>(); text != nullptr && text->size() <= max_id_bytes) {
        return *text;
    }
    if (value.is_number() && std::abs(value.get<double>()) <= max_integer) {
        // The second test is for 2^53 + 1, which is 2^53 as a double.
        const auto integer = value.get<std::int64_t>();
        if (static_cast<double>(integer) == value.get<double>() && std::abs(integer) <= max_integer) return integer;
    }
    reject(parameter_name, index, member,
           std::format("a string of at most {} bytes, or a whole number within ±2^53", max_id_bytes),
           protocol::quote(value));
}

void add_item(const json& item, geometry_column& geometry, std::vector<item_id>& ids) {
    const auto index = ids.size();
    const auto member = [&](std::string_view name) {
        const auto found = item.find(name);
        return found == item.end() ? nullptr : &*found;
    };
    const auto number = [&](const json& value, std::string_view name) {
        if (!value.is_number()) reject("items", index, name, "a number", protocol::quote(value));
        return value.get<double>();
    };
    const auto *id = member("id"), *x = member("x"), *y = member("y"), *edges = member("box");
    const bool is_point = x != nullptr && y != nullptr && item.size() == 3;
    if (id == nullptr || (!is_point && (edges == nullptr || item.size() != 2))) {
        reject("items", index, "", "an object with just id, x and y, or just id and box", protocol::quote(item));
    }
    ids.push_back(read_id(*id, "items", index, ".id"));
    if (is_point) {
        const point<double> position{number(*x, ".x"), number(*y, ".y")};
        geometry.push_back({position.x, position.y, position.x, position.y});
        return;
    }
    const auto& coordinates = *edges;
    if (!coordinates.is_array() || coordinates.size() != 4 ||
        !std::all_of(coordinates.begin(), coordinates.end(), [](const json& edge) { return edge.is_number(); })) {
        reject("items", index, ".box", box_syntax, protocol::quote(coordinates));
    }
    geometry.convert_to_boxes();
    geometry.push_back({coordinates[0], coordinates[1], coordinates[2], coordinates[3]});
}

std::string format_bounds(const box<double>& b) {
    using protocol::format_number;
    if (b.x0 == b.x1 && b.y0 == b.y1) return std::format("x {} and y {}", format_number(b.x0), format_number(b.y0));
    return std::format("[{},{},{},{}]", format_number(b.x0), format_number(b.y0), format_number(b.x1),
                       format_number(b.y1));
}

[[noreturn]] void reject_bounds(std::size_t index, const box<double>& bounds, bounds_error error) {
    const auto actual = format_bounds(bounds);
    if (error == bounds_error::y_order) reject("items", index, ".box", box_syntax, actual);
    if (error == bounds_error::x_order)
        reject("items", index, ".box", "a box with x0 <= x1, since the room is not geographic", actual);
    reject("items", index, "",
           std::format("at longitudes (x) within ±{} and latitudes (y) within ±{} in a geographic room",
                       max_input_longitude, max_latitude),
           actual);
}

}  // namespace

dataset read_items(const protocol::param_reader& params) {
    const auto& items = params["items"];
    if (!items.is_array()) params.reject("items", "an array of {id, x, y} or {id, box}");
    geometry_column geometry;
    std::vector<item_id> ids;
    geometry.reserve(items.size());
    ids.reserve(items.size());
    for (const auto& item : items) add_item(item, geometry, ids);
    return {std::move(geometry), id_column(std::move(ids))};
}

dataset normalize_items(const dataset& items, bool is_geographic) {
    std::shared_ptr<geometry_column> changed_geometry;
    for (std::uint32_t item = 0; item < items.size(); ++item) {
        const auto bounds = items.get_geometry()[item];
        const auto normalized = normalize_bounds(bounds, is_geographic);
        if (!normalized) reject_bounds(item, bounds, normalized.error());
        if (*normalized == bounds) continue;
        if (!changed_geometry) changed_geometry = std::make_shared<geometry_column>(items.get_geometry());
        changed_geometry->set_bounds(item, *normalized);
    }
    return (changed_geometry ? items.with_geometry(changed_geometry) : items).with_geographic(is_geographic);
}

std::vector<item_id> read_ids(const protocol::param_reader& params) {
    if (!params["ids"].is_array()) params.reject("ids", "an array of strings and whole numbers");
    std::vector<item_id> ids;
    for (const auto& id : params["ids"]) ids.push_back(read_id(id, "ids", ids.size(), ""));
    return ids;
}

json items_to_json(const dataset& items) {
    auto list = json::array();
    for (std::uint32_t item = 0; item < items.size(); ++item) {
        const auto bounds = items.get_geometry()[item];
        const auto id = id_to_json(items.get_ids()[item]);
        list.push_back(items.get_geometry().holds_boxes ? json{{"id", id}, {"box", get_edges(bounds)}}
                                                        : json{{"id", id}, {"x", bounds.x0}, {"y", bounds.y0}});
    }
    return list;
}

json id_to_json(const id_view& id) {
    return std::visit([](const auto& value) { return json(value); }, id);
}

}  // namespace quadscope::datasets
