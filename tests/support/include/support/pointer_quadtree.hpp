#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <quadscope/cell.hpp>
#include <quadscope/geometry.hpp>

#include <support/point_sets.hpp>

namespace quadscope::support {

template <class T>
struct leaf {
    box<T> bounds;
    unsigned depth;
    std::vector<std::uint32_t> ids;  ///< Ascending.
    friend bool operator==(const leaf&, const leaf&) = default;
};

/// The oracle for structure and statistics: a naive quadtree, built by inserting one point at a time.
template <class T>
class pointer_quadtree {
public:
    /// With `complete`, every cell down to `max_depth` is split, as in a grid.
    pointer_quadtree(const point_set<T>& points, const box<T>& world, std::uint32_t capacity, unsigned max_depth,
                     bool complete = false)
        : capacity_(capacity), max_depth_(max_depth), root_{world, 0, {}, {}}, extent_(world) {
        if (complete) split_completely(root_);
        for (std::uint32_t id = 0; id < points.size(); ++id) {
            const point<T> p = points[id];
            if (!contains(extent_, p)) extent_ = hull(extent_, {p.x, p.y, p.x, p.y});
            insert(root_, {p, id});
        }
    }

    [[nodiscard]] tree_shape shape() const { return shape_; }

    /// Depth first, in child order.
    [[nodiscard]] std::vector<leaf<T>> leaves() const {
        std::vector<leaf<T>> result;
        collect(root_, result);
        return result;
    }

    /// Appends the hits in a box or a circle.
    template <class Area>
    query_stats query(const Area& area, std::vector<std::uint32_t>& ids) const {
        query_stats stats;
        search(root_, area, ids, stats);
        return stats;
    }

    template <class Area>
    [[nodiscard]] query_stats measure(const Area& area) const {
        std::vector<std::uint32_t> ids;
        return query(area, ids);
    }

private:
    struct item {
        point<T> position;
        std::uint32_t id;
    };

    struct node {
        box<T> bounds;
        unsigned depth;
        std::vector<item> items;
        std::unique_ptr<std::array<node, 4>> children;
    };

    void insert(node& subtree_root, const item& new_item) {
        node* current = &subtree_root;
        while (current->children) {
            const box<T>& bottom_right = (*current->children)[3].bounds;
            const int column = new_item.position.x >= bottom_right.x0 ? 1 : 0;
            const int row = new_item.position.y >= bottom_right.y0 ? 1 : 0;
            current = &(*current->children)[2 * row + column];
        }
        if (current->items.empty()) current->items.reserve(std::min(capacity_, 16U) + 1);
        current->items.push_back(new_item);
        if (current->items.size() <= capacity_ || current->depth >= max_depth_) return;
        split(*current);
        for (const item& entry : std::vector<item>(std::move(current->items))) insert(*current, entry);
    }

    void split(node& parent) {
        const auto [x0, y0, x1, y1] = parent.bounds;
        const T x = x0 / 2 + x1 / 2, y = y0 / 2 + y1 / 2;
        const unsigned depth = parent.depth + 1;
        parent.children = std::make_unique<std::array<node, 4>>();
        *parent.children = {node{{x0, y0, x, y}, depth, {}, {}}, node{{x, y0, x1, y}, depth, {}, {}},
                            node{{x0, y, x, y1}, depth, {}, {}}, node{{x, y, x1, y1}, depth, {}, {}}};
        shape_ = {shape_.nodes + 4, shape_.leaves + 3, std::max(shape_.depth, depth)};
    }

    void split_completely(node& current) {
        if (current.depth == max_depth_) return;
        split(current);
        for (node& child : *current.children) split_completely(child);
    }

    void collect(const node& current, std::vector<leaf<T>>& result) const {
        if (current.children) {
            for (const node& child : *current.children) collect(child, result);
            return;
        }
        result.push_back({current.bounds, current.depth, {}});
        for (const item& entry : current.items) result.back().ids.push_back(entry.id);
    }

    /// Cells on the world's border extend to the points outside the world.
    [[nodiscard]] box<T> extend_to_outliers(const box<T>& b) const {
        const box<T>& world = root_.bounds;
        return {b.x0 == world.x0 ? extent_.x0 : b.x0, b.y0 == world.y0 ? extent_.y0 : b.y0,
                b.x1 == world.x1 ? extent_.x1 : b.x1, b.y1 == world.y1 ? extent_.y1 : b.y1};
    }

    template <class Area>
    void search(const node& current, const Area& area, std::vector<std::uint32_t>& ids, query_stats& stats) const {
        if (!touches(area, extend_to_outliers(current.bounds))) return;
        if (current.children) {
            for (const node& child : *current.children) search(child, area, ids, stats);
            return;
        }
        ++stats.opened;
        stats.checked += current.items.size();
        for (const item& entry : current.items) {
            if (!contains(area, entry.position)) continue;
            ++stats.found;
            ids.push_back(entry.id);
        }
    }

    std::uint32_t capacity_;
    unsigned max_depth_;
    node root_;
    box<T> extent_;
    tree_shape shape_;
};

/// The leaves of a point_tree or a point_grid, to compare with pointer_quadtree::leaves().
template <class Index>
auto collect_leaves(const Index& index) {
    using coordinate = decltype(index.world().x0);
    std::vector<leaf<coordinate>> result;
    const auto collect = [&](const auto& self, const cell& current, const box<coordinate>& bounds) -> void {
        if (!current.is_leaf) {
            const std::array<cell, 4> children = index.children(current);
            for (unsigned i = 0; i < 4; ++i) self(self, children[i], quadrant(bounds, index.split_point(current), i));
            return;
        }
        result.push_back({bounds, current.depth, {}});
        for (std::uint32_t slot = current.begin; slot < current.end; ++slot)
            result.back().ids.push_back(index.id_at(slot));
        std::sort(result.back().ids.begin(), result.back().ids.end());
    };
    collect(collect, index.root(), index.world());
    return result;
}

}  // namespace quadscope::support
