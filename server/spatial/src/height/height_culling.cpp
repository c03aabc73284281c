#include <algorithm>
#include <bit>

#include <quadscope/height_tree.hpp>

#include "height/node_indexing.hpp"

namespace quadscope {
namespace {

using open_node = cull_result::open_node;

/// The result of testing a node: one bit for each plane that crosses it, plus the bit `outside`. 0 means fully inside.
using clip_code = unsigned;
constexpr clip_code inside = 0, crossed = 1, all_planes = 0x3f, outside = 0x40;
using child_clip_codes = std::array<clip_code, 4>;

/// Nodes of block width or less are split only while at most this many are open, which bounds the time.
constexpr std::size_t max_refined_nodes = 4096;

/// A node's box in (col, sample, row) coordinates, as {min, max} on each axis.
struct grid_box {
    std::array<double, 2> cols, rows, samples;

    grid_box(height_node node, sample_range heights)
        : cols{1.0 * node.col, 1.0 * (node.col + node.width)},
          rows{1.0 * node.row, 1.0 * (node.row + node.width)},
          samples{1.0 * heights.least, 1.0 * heights.greatest} {}
};

/// Every test uses `distance`, whose rounded result is monotonic along the normal. So a plane that excludes a node also
/// excludes all its descendants.
struct grid_plane {
    double per_col, per_row, per_sample, offset;
    unsigned inner_col, inner_row, inner_sample;  ///< Bound indices of the corner farthest along the normal.

    double distance(double col, double row, double sample) const {
        return (per_col * col + (per_row * row + offset)) + per_sample * sample;
    }
    bool excludes(const grid_box& box) const {
        return distance(box.cols[inner_col], box.rows[inner_row], box.samples[inner_sample]) < 0;
    }
    bool excludes_any_corner(const grid_box& box) const {
        return distance(box.cols[1 - inner_col], box.rows[1 - inner_row], box.samples[1 - inner_sample]) < 0;
    }
    clip_code test(const grid_box& box, clip_code plane_bit) const {
        return clip_code{excludes(box)} * outside | clip_code{excludes_any_corner(box)} * plane_bit;
    }
};

using grid_planes = std::array<grid_plane, 6>;

grid_planes to_grid_planes(const frustum& view, double height_scale) {
    grid_planes planes;
    std::ranges::transform(view.planes(), planes.begin(), [&](const half_space& plane) {
        const auto [x, y, z] = plane.normal;
        return grid_plane{x, z, y * height_scale, plane.offset, x > 0, z > 0, y > 0};
    });
    return planes;
}

/// Fills a cull_result level by level. A node's verdict is unpredictable, so no branch depends on it.
class breadth_first_traversal {
public:
    breadth_first_traversal(cull_result& out, height_node root, clip_code code) : out_(out), width_(root.width) {
        out.kept.assign(code == inside ? 1 : 0, root);
        out.open.assign(is_open(code) ? 1 : 0, {root, static_cast<std::uint16_t>(code)});
        out.verdicts.assign(1, to_verdict(code));
        out.level_ends.assign(1, 1);
        out.cells_kept = out.kept.size() * get_cells_per_node();
    }

    unsigned width() const { return width_; }
    std::size_t open_count() const { return out_.open.size() - first_open_; }
    std::uint64_t open_cells() const { return open_count() * get_cells_per_node(); }

    /// `test(open_node)` returns the clip codes of the node's four children.
    template <class Test>
    void split_open_nodes(const Test& test) {
        const auto count = open_count();
        auto* const verdicts = extend(out_.verdicts, 4 * count);
        auto* const kept = extend(out_.kept, 4 * count);
        auto* const open = extend(out_.open, 4 * count);
        const auto* const parents = open - count;
        std::size_t kept_count = 0, new_open_count = 0;
        for (std::size_t index = 0; index < count; ++index) {
            const open_node parent = parents[index];
            const child_clip_codes codes = test(parent);
#pragma GCC unroll 4
            for (unsigned child_index = 0; child_index < 4; ++child_index) {
                const auto child = parent.node.child(child_index);
                verdicts[4 * index + child_index] = to_verdict(codes[child_index]);
                kept[kept_count] = child;
                kept_count += codes[child_index] == inside;
                open[new_open_count] = {child, static_cast<std::uint16_t>(codes[child_index])};
                new_open_count += is_open(codes[child_index]);
            }
        }
        out_.kept.resize(out_.kept.size() - 4 * count + kept_count);
        out_.open.resize(out_.open.size() - 4 * count + new_open_count);
        out_.level_ends.push_back(out_.verdicts.size());
        first_open_ += count;
        width_ /= 2;
        out_.cells_kept += kept_count * get_cells_per_node();
    }

    /// Ends the traversal. Nodes that are still open are kept whole.
    void finish() {
        for (const auto& open : std::span(out_.open).subspan(first_open_)) out_.kept.push_back(open.node);
        out_.cells_kept += open_cells();
        out_.nodes_tested = out_.verdicts.size();
        const auto levels = out_.level_ends.size();
        for (auto& last : std::span(out_.verdicts).subspan(levels > 1 ? out_.level_ends[levels - 2] : 0)) {
            last = last == verdict::split ? verdict::touched : last;
        }
    }

private:
    static bool is_open(clip_code code) { return code - 1 < all_planes; }
    static verdict to_verdict(clip_code code) { return static_cast<verdict>((code < outside) + is_open(code)); }

    template <class T>
    static T* extend(std::vector<T>& values, std::size_t count) {
        values.resize(values.size() + count);
        return values.data() + values.size() - count;
    }

    std::uint64_t get_cells_per_node() const { return std::uint64_t{width_} * width_; }

    cull_result& out_;
    unsigned width_;  ///< Width of the open nodes.
    std::size_t first_open_ = 0;
};

/// One bit for each cell. Classifies any node as fully kept, fully culled or mixed.
class cell_bitmap {
public:
    static constexpr unsigned block = height_tree::block_width;

    template <class IsKept>
    cell_bitmap(unsigned side, const IsKept& is_kept)
        : side_(side),
          blocks_(std::size_t{side / block} * (side / block)),
          upper_level_codes_(detail::count_nodes_wider_than(block, side)) {
        for (unsigned row = 0; row < side; ++row) {
            for (unsigned first = 0; first < side; first += block) {
                std::uint64_t bits = 0;
                for (unsigned col = 0; col < block; ++col) bits |= std::uint64_t{is_kept(first + col, row)} << col;
                blocks_[get_block_index(first, row)] |= bits << row % block * block;
            }
        }
        detail::for_each_node_bottom_up(2 * block, side, [&](height_node node) {
            const auto child_codes = classify_children(node);
            const bool is_uniform = std::ranges::count(child_codes, child_codes[0]) == 4;
            upper_level_codes_[detail::get_node_index(node, side)] =
                static_cast<std::uint8_t>(is_uniform ? child_codes[0] : crossed);
        });
    }

    clip_code classify(height_node node) const {
        if (node.width > block) return upper_level_codes_[detail::get_node_index(node, side_)];
        const std::uint64_t first_column = std::uint64_t{0x0101010101010101} >> (block - node.width) * block;
        const auto node_mask = first_column * ((1U << node.width) - 1) << (node.row % block * block + node.col % block);
        const auto kept = blocks_[get_block_index(node.col, node.row)] & node_mask;
        if (kept == 0) return outside;
        return kept == node_mask ? inside : crossed;
    }

    child_clip_codes classify_children(height_node node) const {
        return {classify(node.child(0)), classify(node.child(1)), classify(node.child(2)), classify(node.child(3))};
    }

private:
    std::size_t get_block_index(unsigned col, unsigned row) const {
        return row / block * (side_ / block) + col / block;
    }

    unsigned side_;
    std::vector<std::uint64_t> blocks_;
    std::vector<std::uint8_t> upper_level_codes_;
};

}  // namespace

height_tree::child_ranges height_tree::get_child_ranges(height_node parent) const {
    if (parent.width > block_width) return ranges_[detail::get_node_index(parent, side_)];
    return {compute_sample_range(parent.child(0)), compute_sample_range(parent.child(1)),
            compute_sample_range(parent.child(2)), compute_sample_range(parent.child(3))};
}

void height_tree::cull(const frustum& view, cull_result& out) const {
    const auto planes = to_grid_planes(view, height_scale_);
    clip_code root_code = inside;
    for (unsigned index = 0; index < planes.size(); ++index) {
        root_code |= planes[index].test({root(), root_range_}, 1U << index);
    }
    breadth_first_traversal traversal(out, root(), root_code);

    // Blocks are kept whole unless that could add more than 25 % to the cells known to be visible.
    const auto should_split = [&] {
        if (traversal.width() > block_width) return true;
        return traversal.width() > 1 && 4 * traversal.open_cells() > out.cells_kept &&
               traversal.open_count() <= max_refined_nodes;
    };
    while (traversal.open_count() > 0 && should_split()) {
        traversal.split_open_nodes([&](open_node parent) {
            const auto ranges = get_child_ranges(parent.node);
            const auto make_child_box = [&](unsigned child_index) {
                return grid_box(parent.node.child(child_index), ranges[child_index]);
            };
            const std::array boxes{make_child_box(0), make_child_box(1), make_child_box(2), make_child_box(3)};
            child_clip_codes codes{};
            // Only the planes that cross the parent can cross a child.
            for (unsigned remaining_planes = parent.planes; remaining_planes != 0;
                 remaining_planes &= remaining_planes - 1) {
                const int index = std::countr_zero(remaining_planes);
#pragma GCC unroll 4
                for (unsigned child_index = 0; child_index < 4; ++child_index) {
                    codes[child_index] |= planes[index].test(boxes[child_index], 1U << index);
                }
            }
            return codes;
        });
    }
    traversal.finish();
}

void height_tree::scan(const frustum& view, cull_result& out) const {
    const auto planes = to_grid_planes(view, height_scale_);
    const cell_bitmap bitmap(side_, [&](unsigned col, unsigned row) {
        const auto *top = get_sample_pointer(col, row), *bottom = top + size();
        const int a = top[0], b = top[1], c = bottom[0], d = bottom[1];
        const sample_range heights{static_cast<std::uint16_t>(std::min(std::min(a, b), std::min(c, d))),
                                   static_cast<std::uint16_t>(std::max(std::max(a, b), std::max(c, d)))};
        const grid_box cell(detail::get_containing_node(col, row, 1), heights);
#pragma GCC unroll 6
        for (const auto& plane : planes) {
            if (plane.excludes(cell)) return false;
        }
        return true;
    });
    breadth_first_traversal traversal(out, root(), bitmap.classify(root()));
    while (traversal.open_count() > 0)
        traversal.split_open_nodes([&](open_node parent) { return bitmap.classify_children(parent.node); });
    traversal.finish();
    out.nodes_tested = std::uint64_t{side_} * side_;
}

void height_tree::walk(cull_result& out) const {
    breadth_first_traversal traversal(out, root(), crossed);
    while (traversal.open_count() > 0) {
        traversal.split_open_nodes([](open_node parent) {
            const clip_code child_code = parent.node.width > 2 * block_width ? crossed : inside;
            return child_clip_codes{child_code, child_code, child_code, child_code};
        });
    }
    traversal.finish();
}

}  // namespace quadscope
