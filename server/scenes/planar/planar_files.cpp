#include "scenes/planar/planar_files.hpp"

#include "io/export/hits_csv.hpp"
#include "io/export/leaves_geojson.hpp"
#include "queries/shape_json.hpp"

namespace quadscope::scenes::planar {
namespace {

/// Evaluates the parameter `query` if present, and otherwise returns the room's query.
std::optional<queries::evaluated_query> resolve_query(const queries::queryable& items, std::string_view file,
                                                      const query_parameters& params) {
    static constexpr std::array<std::string_view, 1> names{"query"};
    json json_params = params;
    if (!protocol::param_reader(json_params, names, file).has("query")) return items.get_query();
    try {
        constexpr std::size_t max_json_depth = 2;
        json_params["query"] = protocol::parse_message(params.at("query"), max_json_depth);
    } catch (const common::request_error&) {
        protocol::param_reader(json_params).reject("query", R"(JSON such as [0,0,1,1] or {"center":[0,0],"radius":1})");
    }
    const auto shape = queries::read_query_shape(protocol::param_reader(json_params), "query");
    queries::check_shape(shape, items.get_tree().is_geographic(), "query");
    return queries::evaluated_query(items.get_tree(), shape);
}

served_file make_served_file(std::string content_type, std::string bytes) {
    return {std::move(content_type), "", std::make_shared<const std::string>(std::move(bytes))};
}

}  // namespace

served_file export_planar_file(const queries::queryable& items, std::string_view name, const query_parameters& params) {
    const auto query = resolve_query(items, name, params);
    if (name == "leaves.geojson")
        return make_served_file("application/geo+json", io::export_leaves_geojson(items, query));
    if (!query) {
        throw common::request_error(
            common::error_kind::invalid_argument,
            "the room's query is switched off; set query=true, or pass one, as in hits.csv?query=[0,0,1,1]");
    }
    return make_served_file("text/csv; charset=utf-8", io::export_hits_csv(items, *query));
}

}  // namespace quadscope::scenes::planar
