#include "rooms/command.hpp"

#include <ranges>

#include "datasets/item_json.hpp"
#include "queries/shape_json.hpp"
#include "scenes/registry.hpp"

namespace quadscope::rooms {
namespace commands {

using protocol::param_reader;

set_scene set_scene::read(const param_reader& params) {
    return {&scenes::read_scene(params), params.has("params") ? params["params"] : json::object(),
            params.get_flag("discard")};
}

json set_scene::to_params() const {
    return {{"scene", descriptor->name}, {"params", changes}, {"discard", may_discard}};
}

step step::read(const param_reader& params) {
    return params.has("ticks") ? step{static_cast<std::uint64_t>(params.get_integer("ticks"))} : step();
}

set_query set_query::read(const param_reader& params) {
    return params.has("tour") ? set_query() : set_query{queries::read_query_shape(params)};
}

json set_query::to_params() const {
    if (!shape) return {{"tour", true}};
    const auto value = queries::shape_to_json(*shape);
    return value.is_array() ? json{{"box", value}} : value;
}

set_items set_items::read(const param_reader& params) {
    return {datasets::read_items(params),
            params.has("geographic") ? std::optional(params.get_boolean("geographic")) : std::nullopt,
            params.get_flag("discard")};
}

json set_items::to_params() const {
    json params{{"items", items_to_json(items)}, {"discard", may_discard}};
    if (is_geographic) params["geographic"] = *is_geographic;
    return params;
}

update_items update_items::read(const param_reader& params) {
    return {datasets::read_items(params)};
}

json update_items::to_params() const {
    return {{"items", items_to_json(items)}};
}

remove_items remove_items::read(const param_reader& params) {
    return {datasets::read_ids(params)};
}

json remove_items::to_params() const {
    const auto values = ids | std::views::transform(datasets::to_id_view) | std::views::transform(datasets::id_to_json);
    return {{"ids", json::array_t(std::from_range, values)}};
}

load_file load_file::read(const param_reader& params) {
    return {std::string(std::from_range, params["bytes"].get_binary()), params.get_string("content_type"),
            params["options"].get<scenes::query_parameters>()};
}

json load_file::to_params() const {
    return {
        {"bytes", json::binary({bytes.begin(), bytes.end()})}, {"content_type", content_type}, {"options", options}};
}

}  // namespace commands

namespace {

template <std::size_t Index = 0>
command read_alternative(std::string_view method, const protocol::param_reader& params) {
    using alternative = std::variant_alternative_t<Index, command>;
    if constexpr (std::same_as<alternative, commands::call_scene>) {
        return commands::call_scene{std::string(method), params.get_params()};
    } else {
        if (method == alternative::method) return alternative::read(params);
        return read_alternative<Index + 1>(method, params);
    }
}

}  // namespace

command read_command(std::string_view method, const json& params) {
    return read_alternative(method, protocol::param_reader(params));
}

json serialize_command(const command& change) {
    return std::visit([](const auto& value) { return json{{"method", value.method}, {"params", value.to_params()}}; },
                      change);
}

}  // namespace quadscope::rooms
