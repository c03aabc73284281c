#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>

#include <quadscope/height_tree.hpp>

#include "height/node_indexing.hpp"

namespace quadscope {
namespace {

/// Builds a restricted quadtree: one whose neighboring leaves differ by at most one level.
class patch_selection {
public:
    patch_selection(const height_tree& tree, const camera& view_camera, const detail_options& options)
        : tree_(tree),
          side_(tree.root().width),
          camera_position_(view_camera.position),
          options_(options),
          focal_length_(view_camera.focal_length(options.picture_height)),
          flags_(detail::count_nodes_wider_than(tree.patch_cells() / 2, side_)) {}

    void mark_kept(height_node node) {
        node = detail::get_containing_node(node.col, node.row, std::max<unsigned>(node.width, tree_.patch_cells()));
        get_flags(node) |= all_kept;
        for (; (get_flags(node) & some_kept) == 0; node = detail::get_parent(node)) {
            get_flags(node) |= some_kept;
            if (node.width == side_) break;
        }
    }

    void refine(height_node node, bool has_kept_ancestor) {
        if (node.width == tree_.patch_cells()) return;
        const bool is_drawn = has_kept_ancestor || (get_flags(node) & some_kept) != 0;
        if (is_drawn ? !exceeds_pixel_error(node) : node.width <= options_.widest_culled) return;
        split(node);
        has_kept_ancestor |= (get_flags(node) & all_kept) != 0;
        for (unsigned child_index = 0; child_index < 4; ++child_index)
            refine(node.child(child_index), has_kept_ancestor);
    }

    void append_patches(height_node node, bool has_kept_ancestor, std::vector<patch>& out) {
        const auto flags = get_flags(node);
        if ((flags & is_split) == 0) {
            out.push_back({node, has_kept_ancestor || (flags & some_kept) != 0, get_stitched_edges(node)});
            return;
        }
        for (unsigned child_index = 0; child_index < 4; ++child_index) {
            append_patches(node.child(child_index), has_kept_ancestor || (flags & all_kept) != 0, out);
        }
    }

private:
    static constexpr std::uint8_t some_kept = 1, all_kept = 2, is_split = 4;

    std::uint8_t& get_flags(height_node node) { return flags_[detail::get_node_index(node, side_)]; }

    bool exceeds_pixel_error(height_node node) const {
        if (options_.pixel_error == 0) return true;
        const auto distance_to_interval = [](double value, double low, double high) {
            return std::max({low - value, value - high, 0.0});
        };
        const auto [low, high] = tree_.range(node);
        const double x = distance_to_interval(camera_position_.x, node.col, node.col + node.width),
                     z = distance_to_interval(camera_position_.z, node.row, node.row + node.width);
        const double y =
            distance_to_interval(camera_position_.y, low * tree_.height_scale(), high * tree_.height_scale());
        const double min_distance = tree_.error(node) * focal_length_ / options_.pixel_error;
        return x * x + y * y + z * z < min_distance * min_distance;
    }

    /// Calls `visit(edge, neighbor)` for the parent's two neighbors that this node touches, where there are any.
    template <class Visit>
    void for_each_outer_neighbor(height_node node, const Visit& visit) const {
        if (node.width == side_) return;
        const auto visit_neighbor = [&](std::uint8_t edge, unsigned col, unsigned row) {
            if (col < side_ && row < side_) visit(edge, detail::get_containing_node(col, row, 2U * node.width));
        };
        const bool is_first_col = (node.col & node.width) == 0, is_first_row = (node.row & node.width) == 0;
        visit_neighbor(is_first_col ? patch::least_x : patch::greatest_x, node.col + (is_first_col ? -1 : node.width),
                       node.row);
        visit_neighbor(is_first_row ? patch::least_z : patch::greatest_z, node.col,
                       node.row + (is_first_row ? -1 : node.width));
    }

    void split(height_node node) {
        if ((get_flags(node) & is_split) != 0) return;
        get_flags(node) |= is_split;
        if (node.width < side_) split(detail::get_parent(node));
        for_each_outer_neighbor(node, [&](std::uint8_t /*edge*/, height_node neighbor) { split(neighbor); });
    }

    std::uint8_t get_stitched_edges(height_node node) {
        std::uint8_t edges = 0;
        for_each_outer_neighbor(node, [&](std::uint8_t edge, height_node neighbor) {
            if ((get_flags(neighbor) & is_split) == 0) edges |= edge;
        });
        return edges;
    }

    const height_tree& tree_;
    unsigned side_;
    vector3 camera_position_;
    detail_options options_;
    double focal_length_;
    std::vector<std::uint8_t> flags_;  ///< For each node that can be a patch.
};

}  // namespace

void height_tree::select_patches(const camera& view_camera, std::span<const height_node> kept,
                                 const detail_options& options, std::vector<patch>& out) const {
    if (!(options.pixel_error >= 0 && options.picture_height > 0)) {
        throw std::invalid_argument("pixel_error must be at least 0 and picture_height above 0, got " +
                                    std::to_string(options.pixel_error) + " and " +
                                    std::to_string(options.picture_height));
    }
    patch_selection selection(*this, view_camera, options);
    for (const auto node : kept) {
        if (std::max(node.col, node.row) >= side_ || node.width > side_ || !std::has_single_bit(node.width)) {
            throw std::invalid_argument(
                "each node in kept must have col and row inside the grid, and a power-of-two width no greater than the "
                "root's");
        }
        selection.mark_kept(node);
    }
    selection.refine(root(), false);
    out.clear();
    selection.append_patches(root(), false, out);
}

std::uint32_t height_tree::triangle_count(const patch& terrain_patch) const {
    return 2 * patch_cells_ * patch_cells_ -
           static_cast<unsigned>(std::popcount(terrain_patch.stitched)) * patch_cells_ / 2;
}

void height_tree::append_triangles(const patch& terrain_patch, std::vector<triangle>& out) const {
    const unsigned last = patch_cells_, step = terrain_patch.node.width / last;
    const auto get_vertex_index = [&](unsigned i, unsigned j) {
        const auto is_stitched = [&](bool is_on_edge, unsigned edge) {
            return is_on_edge && (terrain_patch.stitched & edge) != 0;
        };
        if (is_stitched(i == 0, patch::least_x) || is_stitched(i == last, patch::greatest_x)) j &= ~1U;
        if (is_stitched(j == 0, patch::least_z) || is_stitched(j == last, patch::greatest_z)) i &= ~1U;
        return (terrain_patch.node.row + j * step) * size() + terrain_patch.node.col + i * step;
    };
    const auto append_triangle = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        if (a != b && b != c && c != a) out.push_back({a, b, c});
    };
    for (unsigned j = 0; j < last; ++j) {
        for (unsigned i = 0; i < last; ++i) {
            append_triangle(get_vertex_index(i, j), get_vertex_index(i, j + 1), get_vertex_index(i + 1, j + 1));
            append_triangle(get_vertex_index(i, j), get_vertex_index(i + 1, j + 1), get_vertex_index(i + 1, j));
        }
    }
}

}  // namespace quadscope
