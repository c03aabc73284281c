// Traverses an index in tile coordinates, and writes its cells into a frame.
#pragma once

#include <algorithm>
#include <quadscope/cell.hpp>
#include <quadscope/geometry.hpp>

#include "protocol/frames/points_frame.hpp"

namespace quadscope::scenes::planar {

inline double get_tiles_per_side(unsigned level) {
    return static_cast<double>(std::uint64_t{1} << level);
}

/// Converts between world coordinates and tile coordinates. It stores halved values, because the side length may
/// overflow.
class tile_transform {
public:
    explicit tile_transform(const box<double>& world)
        : half_corner_{world.x0 / 2, world.y0 / 2}, half_side_(world.x1 / 2 - world.x0 / 2) {}

    box<double> get_bounds(const protocol::tile_range& area) const {
        const double step = half_side_ / get_tiles_per_side(area.tile_level);
        const auto edge = [&](double half_corner, std::uint64_t tile_index) {
            const double offset = static_cast<double>(tile_index) * step;
            return (half_corner + offset) * 2;
        };
        return {edge(half_corner_.x, area.x), edge(half_corner_.y, area.y), edge(half_corner_.x, area.x + area.columns),
                edge(half_corner_.y, area.y + area.rows)};
    }

    box<double> get_bounds(const protocol::tile_id& tile) const {
        return get_bounds(protocol::tile_range{tile.level, tile.column, tile.row});
    }

    /// Returns a function that maps a world position to its tile column and row at `level`.
    auto make_locator(unsigned level) const {
        return [corner = half_corner_, scale = get_tiles_per_side(level) / half_side_,
                last = get_tiles_per_side(level) - 1](const point<double>& position) {
            const auto to_tile_index = [&](double half_offset) {
                return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::min(half_offset * scale, last)));
            };
            return point<std::uint64_t>{to_tile_index(position.x / 2 - corner.x),
                                        to_tile_index(position.y / 2 - corner.y)};
        };
    }

private:
    point<double> half_corner_;
    double half_side_;
};

/// Calls `visit_cell(cell, tile)` on the cells that overlap `area`, depth first, and skips a cell's subtree if it
/// returns false.
template <class Index, class Visitor>
void traverse_tiles(const Index& index, const protocol::tile_range& area, Visitor&& visit_cell, const cell& start,
                    const protocol::tile_id& tile) {
    if (!visit_cell(start, tile) || start.is_leaf) return;
    const auto children = index.children(start);
    for (unsigned child = 0; child < 4; ++child) {
        const auto child_tile = tile.get_child(child);
        if (tile.level >= area.tile_level || area.overlaps(child_tile)) {
            traverse_tiles(index, area, visit_cell, children[child], child_tile);
        }
    }
}

template <class Index, class Visitor>
void traverse_tiles(const Index& index, const protocol::tile_range& area, Visitor&& visit_cell) {
    traverse_tiles(index, area, visit_cell, index.root(), {});
}

template <class Index>
std::uint8_t count_levels_below(const Index& index, cell node, unsigned tree_depth) {
    std::uint8_t levels = 0;
    for (; !node.is_leaf && levels < protocol::max_levels_below; ++levels) {
        // Most cells are on the last level, which need not be read.
        if (node.depth + 1 == tree_depth) return levels + 1;
        node = std::ranges::max(index.children(node), {}, [](const cell& child) { return child.size(); });
    }
    return levels;
}

/// `is_opened_by_query(cell, tile)` returns whether the query intersects the cell.
template <class Index, class Predicate>
void add_cells(protocol::points_frame& frame, const Index& index, Predicate is_opened_by_query) {
    std::array<bool, protocol::max_level + 2> parent_opened{frame.query != protocol::query_kind::none};
    traverse_tiles(index, frame.area, [&](const cell& node, const protocol::tile_id& tile) {
        const bool is_smallest = tile.level == frame.cell_level;
        const bool is_opened = parent_opened[tile.level] && is_opened_by_query(node, tile);
        parent_opened[tile.level + 1] = is_opened;
        frame.cells.push_back({.tile = tile,
                               .touched = is_opened,
                               .split = !node.is_leaf,
                               .occupied = !node.is_leaf || node.size() > 0,
                               .levels_below = is_smallest
                                                   ? count_levels_below(index, node, static_cast<unsigned>(frame.depth))
                                                   : std::uint8_t{0}});
        return !is_smallest;
    });
}

}  // namespace quadscope::scenes::planar
