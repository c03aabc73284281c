#include "scenes/points/frame_builder.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include "scenes/planar/density.hpp"
#include "scenes/planar/frame_cells.hpp"

namespace quadscope::scenes::points {
namespace {

using namespace planar;
using protocol::tile_id;

template <class Index>
class frame_builder {
public:
    frame_builder(const Index& index, const std::optional<queries::evaluated_query>& query, const view_key& key,
                  protocol::points_frame& frame)
        : index_(index), transform_(to_double(index.world())), query_(query), key_(key), frame_(frame) {}

    void build() {
        if (has_more_points_than(max_points_per_frame >> 2 * key_.lod_level)) {
            density_counter density(key_);
            count_by_tile(density.get_grid().tile_level,
                          [&](auto column, auto row, auto count) { density.add(column, row, count); });
            density.write_into(frame_);
            if (query_ && query_->get_statistics().found <= max_hits_over_density) add_points(/*hits_only=*/true);
        } else {
            add_points(/*hits_only=*/false);
        }
        add_cells(frame_, index_, [&](const cell& /*node*/, const tile_id& tile) { return is_opened_by_query(tile); });
    }

private:
    bool is_opened_by_query(const tile_id& tile) const {
        return query_ && query_->intersects_bounds(transform_.get_bounds(tile));
    }

    /// Calls `visitor(slot, column, row)` for the points of `leaf` within `grid`. `column` and `row` are relative to
    /// the origin of `grid`.
    template <class Visitor>
    void for_each_point(const cell& leaf, const protocol::tile_range& grid, Visitor&& visitor) const {
        const auto locate = transform_.make_locator(grid.tile_level);
        for (auto slot = leaf.begin; slot < leaf.end; ++slot) {
            const auto position = locate(to_double(index_.point_at(slot)));
            const auto column = position.x - grid.x, row = position.y - grid.y;
            if (column < grid.columns && row < grid.rows) {
                visitor(slot, static_cast<std::uint32_t>(column), static_cast<std::uint32_t>(row));
            }
        }
    }

    /// Calls `add(column, row, count)` until all points in the view are counted, by tiles of `level`.
    template <class Add>
    void count_by_tile(unsigned level, Add&& add) const {
        const auto grid = key_.area.to_level(level);
        traverse_tiles(index_, key_.area, [&](const cell& node, const tile_id& tile) {
            if (tile.level == level) {
                add(tile.column - grid.x, tile.row - grid.y, node.size());
                return false;
            }
            if (node.is_leaf)
                for_each_point(node, grid, [&](auto /*slot*/, auto column, auto row) { add(column, row, 1U); });
            return true;
        });
    }

    bool has_more_points_than(std::size_t max_count) const {
        if (index_.size() <= max_count || key_.area.is_whole_world()) return index_.size() > max_count;
        std::size_t total = 0;
        count_by_tile(key_.area.tile_level, [&](auto /*column*/, auto /*row*/, auto count) { total += count; });
        return total > max_count;
    }

    void add_points(bool hits_only) {
        const auto grid = key_.area.to_level(key_.point_level);
        traverse_tiles(index_, key_.area, [&](const cell& node, const tile_id& tile) {
            if (node.size() == 0 || (hits_only && !is_opened_by_query(tile))) return false;
            if (!node.is_leaf) return true;
            const bool is_opened = is_opened_by_query(tile);
            const auto miss_layer = is_opened ? protocol::checked_layer : protocol::unchecked_layer;
            for_each_point(node, grid, [&](auto slot, auto column, auto row) {
                const auto [x, y] = index_.point_at(slot);
                const bool is_hit = is_opened && query_->matches_item({x, y, x, y}, index_.id_at(slot));
                if (hits_only && !is_hit) return;
                frame_.layers[is_hit ? protocol::found_layer : miss_layer].push_back(
                    protocol::to_point_code(column, row));
            });
            return false;
        });
        thread_local const hwy::Sorter sort;
        for (auto& layer : frame_.layers) {
            if (!layer.empty()) sort(layer.data(), layer.size(), hwy::SortAscending());
        }
    }

    const Index& index_;
    tile_transform transform_;
    const std::optional<queries::evaluated_query>& query_;
    const view_key& key_;
    protocol::points_frame& frame_;
};

}  // namespace

void build_frame(protocol::points_frame& frame, const any_index& index,
                 const std::optional<queries::evaluated_query>& query, const view_key& key) {
    std::visit([&](const auto& points) { frame_builder(points, query, key, frame).build(); }, index);
}

void build_frame(protocol::points_frame& frame, const point_tree<double>& index,
                 const std::optional<queries::evaluated_query>& query, const view_key& key) {
    frame_builder(index, query, key, frame).build();
}

}  // namespace quadscope::scenes::points
