#include "scenes/boxes/frame_builder.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include "scenes/planar/density.hpp"
#include "scenes/planar/frame_cells.hpp"

namespace quadscope::scenes::boxes {
namespace {

using queries::evaluated_query;

template <class T>
void add_boxes(protocol::boxes_frame& frame, const indexed_boxes<T>& boxes, std::span<const std::uint32_t> ids,
               const std::optional<evaluated_query>& query) {
    const planar::tile_transform transform(boxes.tree->traits.world);
    const auto window = transform.get_bounds(frame.plane.area);
    const auto grid = frame.plane.area.to_level(frame.plane.point_level);
    const auto to_grid_tile = [&, locate = transform.make_locator(grid.tile_level)](double x, double y) {
        const auto tile = locate({x, y});
        return point<std::uint32_t>{
            static_cast<std::uint32_t>(std::clamp(tile.x, grid.x, grid.x + grid.columns - 1) - grid.x),
            static_cast<std::uint32_t>(std::clamp(tile.y, grid.y, grid.y + grid.rows - 1) - grid.y)};
    };
    // Each key has the corner code in its high bits, then the width and the height, so one sort orders all three.
    std::array<std::vector<std::uint64_t>, 4> layers;
    for (const auto id : ids) {
        const auto item_box = to_double(boxes.item_boxes[id]);
        auto& layer = layers[(boxes.pairs.is_colliding(id) ? protocol::colliding_boxes : 0) +
                             (query && query->matches_item(item_box, id) ? protocol::found_boxes : 0)];
        const auto add = [&](const box<double>& part) {
            if (!touches(window, part)) return;
            const auto first = to_grid_tile(part.x0, part.y0), last = to_grid_tile(part.x1, part.y1);
            layer.push_back(std::uint64_t{protocol::to_point_code(first.x, first.y)} << 32 | (last.x - first.x) << 16 |
                            (last.y - first.y));
        };
        if (globe::crosses_antimeridian(item_box)) {
            std::ranges::for_each(datasets::split_at_antimeridian(item_box), add);
        } else {
            add(item_box);
        }
    }
    thread_local const hwy::Sorter sort;
    for (std::size_t index = 0; index < layers.size(); ++index) {
        if (!layers[index].empty()) sort(layers[index].data(), layers[index].size(), hwy::SortAscending());
        for (const auto packed : layers[index]) {
            frame.layers[index].corners.push_back(static_cast<std::uint32_t>(packed >> 32));
            frame.layers[index].widths.push_back(static_cast<std::uint16_t>(packed >> 16));
            frame.layers[index].heights.push_back(static_cast<std::uint16_t>(packed));
        }
    }
}

/// `for_each(count)` calls `count` on at least the boxes in the view.
template <class ForEach>
void add_density(protocol::points_frame& frame, const planar::tile_transform& transform, const view_key& key,
                 ForEach for_each) {
    planar::density_counter density(key);
    const auto grid = density.get_grid();
    const auto locate = transform.make_locator(grid.tile_level);
    for_each([&](const auto& item_box) {
        const auto b = to_double(item_box);
        const auto center = center_of(b);
        const auto tile = locate({globe::crosses_antimeridian(b) ? b.x0 : center.x, center.y});
        const auto column = tile.x - grid.x, row = tile.y - grid.y;
        if (column < grid.columns && row < grid.rows) density.add(column, row, 1);
    });
    density.write_into(frame);
}

}  // namespace

template <class T>
protocol::boxes_frame build_frame(const indexed_boxes<T>& boxes, protocol::points_frame&& base_frame,
                                  const std::optional<evaluated_query>& query, const view_key& key) {
    const auto& world = boxes.tree->traits.world;
    protocol::boxes_frame frame{.side = std::min(world.x1 - world.x0, std::numeric_limits<double>::max()),
                                .pair_tests = boxes.counter_deltas.pair_tests,
                                .relocated = boxes.counter_deltas.relocated,
                                .splits = boxes.counter_deltas.splits,
                                .merges = boxes.counter_deltas.merges,
                                .pairs_ns = boxes.pairs.get_search_ns(),
                                .plane = std::move(base_frame)};
    frame.pairs = boxes.pairs.get_count();

    const planar::tile_transform transform(world);
    const std::size_t max_count = max_boxes_per_frame >> 2 * key.lod_level;
    const bool is_world_over_limit = key.area.is_whole_world() && boxes.index.size() > max_count;
    std::vector<std::uint32_t> ids;
    if (!is_world_over_limit) boxes.index.query(transform.get_bounds(key.area), ids);
    if (is_world_over_limit || ids.size() > max_count) {
        add_density(frame.plane, transform, key, [&](auto count) {
            if (is_world_over_limit) std::ranges::for_each(boxes.item_boxes, count);
            for (const auto id : ids) count(boxes.item_boxes[id]);
        });
        ids.clear();
        if (query && query->get_statistics().found <= max_hits_over_density) ids = query->list_all_hits(*boxes.tree);
    }
    add_boxes(frame, boxes, ids, query);
    planar::add_cells(frame.plane, boxes.index, [&](const cell& node, const protocol::tile_id& /*item_box*/) {
        return query->intersects_bounds(to_double(boxes.index.bounds(node)));
    });
    return frame;
}

template protocol::boxes_frame build_frame(const indexed_boxes<float>&, protocol::points_frame&&,
                                           const std::optional<evaluated_query>&, const view_key&);
template protocol::boxes_frame build_frame(const indexed_boxes<double>&, protocol::points_frame&&,
                                           const std::optional<evaluated_query>&, const view_key&);

}  // namespace quadscope::scenes::boxes
