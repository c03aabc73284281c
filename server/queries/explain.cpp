#include "queries/explain.hpp"

#include "queries/evaluated_query.hpp"
#include "queries/shape_json.hpp"

namespace quadscope::queries {
namespace {

constexpr std::size_t max_steps = 250'000;

void write_step(protocol::json_writer& writer, const index_view& tree, const tree_cell& current,
                const evaluated_query& query, bool is_intersected) {
    std::size_t checked = 0, found = 0;
    if (is_intersected) {
        tree.for_each_cell_item(current, [&](std::uint32_t item, const box<double>& item_box) {
            ++checked;
            found += query.matches_item(item_box, item) ? 1 : 0;
        });
    }
    writer.begin_object().write_member("cell", datasets::get_edges(current.bounds));
    if (tree.holds_boxes) writer.write_member("reach", datasets::get_edges(current.item_bounds));
    const char* const verdict = current.node.is_leaf ? "open" : "descend";
    writer.write_member("verdict", is_intersected ? verdict : "skip").write_member("depth", current.node.depth);
    writer.write_member("count", current.node.size())
        .write_member("checked", checked)
        .write_member("found", found)
        .end_object();
}

}  // namespace

void write_explanation(protocol::json_writer& writer, const index_view& tree, const query_shape& shape,
                       std::size_t limit) {
    check_shape(shape, tree.is_geographic());
    const evaluated_query query(tree, shape);
    limit = std::min(limit, max_steps);
    std::size_t step_count = 0;
    writer.write_key("steps").begin_array();
    traverse_tree(tree, [&](const tree_cell& current) {
        if (++step_count > limit) return false;
        const bool is_intersected = query.intersects_bounds(current.item_bounds);
        write_step(writer, tree, current, query, is_intersected);
        return is_intersected;
    });
    const auto [opened, checked, found] = query.get_statistics();
    writer.end_array().write_member("truncated", step_count > limit);
    writer.write_member("opened", opened).write_member("checked", checked).write_member("found", found);
}

}  // namespace quadscope::queries
