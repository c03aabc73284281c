#include "io/export/leaves_geojson.hpp"

#include <format>

#include "protocol/rpc/json_writer.hpp"

namespace quadscope::io {
namespace {

constexpr std::size_t max_exported_leaves = 250'000, typical_leaf_bytes = 320;

void write_leaf(protocol::json_writer& writer, const box<double>& bounds, const cell& leaf,
                std::optional<bool> is_opened) {
    const auto& [x0, y0, x1, y1] = bounds;
    const std::array<std::array<double, 2>, 5> ring{{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}, {x0, y0}}};
    writer.break_line().begin_object().write_member("type", "Feature");
    writer.write_key("geometry").begin_object().write_member("type", "Polygon");
    writer.write_member("coordinates", std::span(&ring, 1)).end_object();
    writer.write_key("properties").begin_object().write_member("depth", leaf.depth).write_member("count", leaf.size());
    if (is_opened) writer.write_member("opened", *is_opened);
    writer.end_object().end_object();
}

}  // namespace

std::string export_leaves_geojson(const queries::queryable& items,
                                  const std::optional<queries::evaluated_query>& query) {
    const auto& tree = items.get_tree();
    const std::size_t leaf_count = items.get_index_statistics().shape.leaves;
    if (leaf_count > max_exported_leaves) {
        throw common::request_error(
            common::error_kind::result_too_large,
            std::format("leaves.geojson is limited to {} leaves, and the tree has {}; raise capacity or "
                        "lower max_depth",
                        max_exported_leaves, leaf_count));
    }
    protocol::json_writer writer;
    writer.reserve(leaf_count * typical_leaf_bytes);
    writer.begin_object().write_member("type", "FeatureCollection");
    if (!tree.is_geographic()) {
        // Without a crs member, readers interpret the coordinates as degrees.
        writer.write_key("crs").begin_object().write_member("type", "name");
        writer.write_key("properties")
            .begin_object()
            .write_member("name", "Undefined Cartesian SRS")
            .end_object()
            .end_object();
    }
    writer.write_key("features").begin_array();
    queries::traverse_tree(tree, [&](const queries::tree_cell& current) {
        if (!current.node.is_leaf) return true;
        auto bounds = current.bounds;
        if (tree.is_geographic()) {
            if (!touches(bounds, globe::world)) return false;
            bounds = {std::max(bounds.x0, globe::world.x0), std::max(bounds.y0, globe::world.y0),
                      std::min(bounds.x1, globe::world.x1), std::min(bounds.y1, globe::world.y1)};
            // An item on a pole or on ±180 may be in a leaf that only touches the globe.
            if (current.node.size() == 0 && (bounds.x0 == bounds.x1 || bounds.y0 == bounds.y1)) return false;
        }
        write_leaf(writer, bounds, current.node,
                   query ? std::optional(query->intersects_bounds(current.item_bounds)) : std::nullopt);
        return false;
    });
    return writer.end_array().end_object().take_text() + '\n';
}

}  // namespace quadscope::io
