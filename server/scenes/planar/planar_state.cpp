#include "scenes/planar/planar_state.hpp"

#include <ranges>

#include "queries/shape_json.hpp"
#include "scenes/planar/planar_files.hpp"

namespace quadscope::scenes::planar {
namespace {

/// Subtracted from the point level, so that a cell is at least 2.8 device pixels wide.
constexpr unsigned cell_level_offset = 3;

void add_query(const queries::evaluated_query& query, protocol::points_frame& frame) {
    frame.opened = query.get_statistics().opened;
    frame.checked = query.get_statistics().checked;
    frame.found = query.get_statistics().found;
    frame.query_ns = query.get_elapsed_ns();
    if (const auto* area = std::get_if<box<double>>(&query.get_area())) {
        frame.query = protocol::query_kind::box;
        frame.query_numbers = {area->x0, area->y0, area->x1, area->y1};
        return;
    }
    const auto& query_circle = std::get<circle<double>>(query.get_area());
    frame.query = std::holds_alternative<nearest_query>(query.get_shape()) ? protocol::query_kind::nearest
                                                                           : protocol::query_kind::circle;
    frame.query_numbers = {query_circle.center.x, query_circle.center.y, query_circle.radius};
}

void write_leaves(protocol::json_writer& writer, const queries::index_view& tree) {
    writer.begin_array();
    queries::traverse_tree(tree, [&](const queries::tree_cell& current) {
        if (!current.node.is_leaf) return true;
        writer.begin_array();
        for (const double edge : datasets::get_edges(current.bounds)) writer.write(edge);
        writer.write(current.node.depth).write(current.node.size()).end_array();
        return false;
    });
    writer.end_array();
}

/// As doubles, so that clients get exactly the values that queries compare.
void write_coordinates(protocol::json_writer& writer, const datasets::geometry_column& geometry) {
    if (!geometry.holds_boxes) {
        writer.write_member("x", geometry.xs).write_member("y", geometry.ys);
        return;
    }
    const auto view_edge = [&](double box<double>::* edge) { return geometry.boxes | std::views::transform(edge); };
    writer.write_member("x0", view_edge(&box<double>::x0)).write_member("y0", view_edge(&box<double>::y0));
    writer.write_member("x1", view_edge(&box<double>::x1)).write_member("y1", view_edge(&box<double>::y1));
}

}  // namespace

planar_state::planar_state(const queries::index_view& tree, const queries::index_statistics& statistics,
                           const playback_state& playback, bool holds_user_data, bool shows_user_data)
    : scene_state({.world = tree.traits.world,
                   .item_count = statistics.count,
                   .is_geographic = tree.is_geographic(),
                   .is_touring = !playback.pinned_query,
                   .holds_user_data = holds_user_data,
                   .shows_user_data = shows_user_data}),
      queryable(tree, statistics),
      playback_(playback) {}

json planar_state::get_statistics() const {
    const auto search = query_ ? query_->get_statistics() : query_stats{};
    return {{"count", statistics_.count},
            {"nodes", statistics_.shape.nodes},
            {"leaves", statistics_.shape.leaves},
            {"depth", statistics_.shape.depth},
            {"opened", search.opened},
            {"checked", search.checked},
            {"found", search.found},
            {"step_us", common::to_microseconds(statistics_.step_ns)},
            {"build_us", common::to_microseconds(statistics_.build_ns)},
            {"query_us", common::to_microseconds(query_ ? query_->get_elapsed_ns() : 0)}};
}

void planar_state::write_snapshot(protocol::json_writer& writer) const {
    const json query = query_ ? queries::shape_to_json(query_->get_shape()) : json();
    writer.write_member("query", query).write_member("query_box", query.is_array() ? query : json());
    const auto hits = query_ ? run_query(query_->get_shape(), summary.item_count).ids : std::vector<std::uint32_t>();
    writer.write_member("found", view_ids(hits));
    const auto geometry = copy_geometry();
    writer.write_key("items").begin_object().write_member("id", view_ids(std::views::iota(0U, geometry.size())));
    write_coordinates(writer, geometry);
    write_leaves(writer.end_object().write_key("leaves"), tree_);
}

served_file planar_state::export_file(std::string_view name, const query_parameters& params) const {
    return export_planar_file(*this, name, params);
}

protocol::points_frame planar_state::start_frame(const view_key& key, const room_status& status,
                                                 const std::optional<queries::evaluated_query>& query) const {
    protocol::points_frame frame{.own_query = key.own_query.has_value(),
                                 .count = statistics_.count,
                                 .nodes = statistics_.shape.nodes,
                                 .leaves = statistics_.shape.leaves,
                                 .depth = statistics_.shape.depth,
                                 .step_ns = statistics_.step_ns,
                                 .build_ns = statistics_.build_ns,
                                 .area = key.area,
                                 .cell_level = key.point_level - cell_level_offset - key.lod_level,
                                 .point_level = key.point_level};
    write_room_status(frame, status);
    if (query) add_query(*query, frame);
    return frame;
}

void write_room_status(protocol::points_frame& frame, const room_status& status) {
    frame.paused = status.paused;
    frame.tick = status.tick;
    frame.tick_rate_tenths = status.get_tick_rate_tenths();
}

}  // namespace quadscope::scenes::planar
