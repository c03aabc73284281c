#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <quadscope/frustum.hpp>

namespace quadscope {

/// A square of cells. Its width is a power of two that divides `col` and `row`.
struct height_node {
    std::uint16_t col, row, width;

    /// Children 0 to 3 are (0, 0), (1, 0), (0, 1) and (1, 1), as (col, row).
    height_node child(unsigned child_index) const {
        const auto half = static_cast<std::uint16_t>(width / 2);
        return {static_cast<std::uint16_t>(col + (child_index & 1) * half),
                static_cast<std::uint16_t>(row + (child_index >> 1) * half), half};
    }

    friend bool operator==(const height_node&, const height_node&) = default;
};

struct sample_range {
    std::uint16_t least, greatest;
};

enum class verdict : std::uint8_t {
    culled,   ///< Outside the frustum; the whole node is discarded.
    inside,   ///< Kept with no further test.
    split,    ///< Its children were tested.
    touched,  ///< Intersects the frustum's boundary; the whole node is kept.
};

/// Pass the same object on each frame to reuse its memory.
struct cull_result {
    std::vector<height_node> kept;  ///< Disjoint nodes.
    /// In breadth-first order: the root, then the four children of each split node of the previous level.
    std::vector<verdict> verdicts;
    std::vector<std::size_t> level_ends;  ///< The end index of each level in `verdicts`.
    std::uint64_t cells_kept = 0, nodes_tested = 0;

    /// Working memory: a node, with a bit for each plane that crosses it.
    struct open_node {
        height_node node;
        std::uint16_t planes;
    };
    std::vector<open_node> open;
};

/// A node that is drawn as `patch_cells` x `patch_cells` squares, whatever its width.
struct patch {
    static constexpr std::uint8_t least_x = 1, greatest_x = 2, least_z = 4, greatest_z = 8;

    height_node node;
    bool is_drawn;          ///< Whether it holds a kept cell.
    std::uint8_t stitched;  ///< The edges that border a patch twice as wide.

    friend bool operator==(const patch&, const patch&) = default;
};

struct detail_options {
    double pixel_error = 2;  ///< 0 draws every cell.
    double picture_height = 1080;
    std::uint32_t widest_culled = 1 << 15;  ///< Culled nodes are split down to this width.
};

/// Three vertices, each as row x size + col, counter-clockwise from above.
using triangle = std::array<std::uint32_t, 3>;

/// A quadtree over a height grid. Vertex (col, row) is at (col, sample x height_scale, row). The tree is immutable, so
/// any number of threads may use it.
class height_tree {
public:
    /// The width of the smallest nodes whose range is stored.
    static constexpr std::uint16_t block_width = 8;

    /// `samples` holds size x size values row by row, where size is 2^n + 1 from 17 to 32,769. `patch_cells` is a power
    /// of two from 2 to size - 1. Throws std::invalid_argument.
    height_tree(std::vector<std::uint16_t> samples, double height_scale, std::uint32_t patch_cells = 16);

    std::uint32_t size() const { return side_ + 1U; }
    std::uint32_t patch_cells() const { return patch_cells_; }
    double height_scale() const { return height_scale_; }
    std::span<const std::uint16_t> samples() const { return samples_; }
    height_node root() const { return {0, 0, side_}; }

    /// Returns the minimum and maximum sample of the node's vertices, including those on its edges.
    sample_range range(height_node node) const;
    /// A bound on the vertical distance between the node's cells and its patch, before stitching.
    double error(height_node node) const;

    /// Keeps every cell that `scan` keeps.
    void cull(const frustum& view, cull_result& out) const;
    /// Tests each cell's box against the six planes, without the tree. Kept siblings are merged.
    void scan(const frustum& view, cull_result& out) const;
    /// Visits every node down to the blocks, and keeps all.
    void walk(cull_result& out) const;

    /// Replaces `out` by patches that cover the grid without cracks, in depth-first order. A patch that contains a cell
    /// of `kept` is split until its screen-space error is at most `pixel_error`.
    void select_patches(const camera& view_camera, std::span<const height_node> kept, const detail_options& options,
                        std::vector<patch>& out) const;
    std::uint32_t triangle_count(const patch& terrain_patch) const;
    void append_triangles(const patch& terrain_patch, std::vector<triangle>& out) const;

private:
    using child_ranges = std::array<sample_range, 4>;

    const std::uint16_t* get_sample_pointer(std::size_t col, std::size_t row) const {
        return &samples_[row * size() + col];
    }
    sample_range compute_sample_range(height_node node) const;
    child_ranges get_child_ranges(height_node parent) const;
    double compute_subdivision_error(height_node node) const;
    void build_ranges();
    void build_errors();

    std::vector<std::uint16_t> samples_;
    double height_scale_;
    std::uint16_t side_;
    std::uint32_t patch_cells_;
    sample_range root_range_{};
    std::vector<child_ranges> ranges_;  ///< For each node wider than a block.
    std::vector<double> errors_;        ///< For each node wider than `patch_cells`.
};

}  // namespace quadscope
