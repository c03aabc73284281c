#include "scenes/planar/planar_scene.hpp"

#include "queries/shape_json.hpp"

namespace quadscope::scenes::planar {

void planar_scene::configure(const json& params) {
    is_query_enabled_ = params["query"];
    playback_.clock.set_speed(params["speed"]);
}

void planar_scene::reset() {
    playback_.clock.reset();
    playback_.pinned_query.reset();
}

void planar_scene::set_query(const std::optional<query_shape>& shape) {
    if (shape) queries::check_shape(*shape, is_geographic());
    playback_.pinned_query = shape;
}

std::optional<query_shape> planar_scene::get_query_or_default(const box<double>& default_box) const {
    if (!is_query_enabled_) return std::nullopt;
    return playback_.pinned_query.value_or(default_box);
}

std::vector<parameter> make_tree_parameters(std::int64_t capacity, const integer_param& max_depth) {
    return {{"capacity", "Cell capacity", integer_param{capacity, 1, 1024, /*log_scale=*/true}},
            {"max_depth", "Depth limit", max_depth},
            {"query", "Query", boolean_param{true}}};
}

std::vector<parameter> make_tree_parameters(std::string_view count_label, integer_param count, std::int64_t max_depth) {
    count.log_scale = count.counts_items = true;
    auto parameters = make_tree_parameters(4, {max_depth, 0, 16});
    parameters.insert(parameters.begin(), {"count", count_label, count});
    return parameters;
}

}  // namespace quadscope::scenes::planar
