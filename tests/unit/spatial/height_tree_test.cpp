#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <quadscope/height_tree.hpp>
#include <random>
#include <utility>

namespace height_tree_test {

using namespace quadscope;

template <class Sample>
height_tree make_tree(unsigned size, const Sample& sample, unsigned patch_cells = 16) {
    std::vector<std::uint16_t> samples;
    for (unsigned row = 0; row < size; ++row) {
        for (unsigned col = 0; col < size; ++col) samples.push_back(static_cast<std::uint16_t>(sample(col, row)));
    }
    return {std::move(samples), (size - 1) / 300'000.0, patch_cells};
}

height_tree make_hills_tree(unsigned size, double roughness, unsigned patch_cells = 16) {
    std::mt19937 random(size);
    const auto sample = [&](unsigned col, unsigned row) {
        const double wave = std::sin(9.0 * col / size) * std::cos(14.0 * row / size);
        return (1 - roughness) * 32'000 * (1 + wave) + roughness * static_cast<double>(random() % 65'536);
    };
    return make_tree(size, sample, patch_cells);
}

/// Returns a camera above, below or beside the grid. One in four has integer coordinates, looks along an axis or a
/// diagonal and has a 90-degree field of view, so that its planes pass exactly through vertices.
camera make_random_camera(std::mt19937& random, double side) {
    const auto random_uniform = [&](double low, double high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    camera view_camera{.position = {random_uniform(-0.3, 1.3) * side, random_uniform(-0.05, 0.6) * side,
                                    random_uniform(-0.3, 1.3) * side},
                       .target = {random_uniform(0, side), random_uniform(0, 0.2 * side), random_uniform(0, side)},
                       .fov = random_uniform(20, 120),
                       .aspect = random_uniform(0.5, 2),
                       .near_distance = random_uniform(0, 2),
                       .far_distance = random_uniform(0.3, 2) * side};
    if (random() % 4 != 0) return view_camera;
    const vector3 position{std::round(view_camera.target.x), std::round(view_camera.position.y),
                           std::round(view_camera.target.z)};
    const auto step = [&] { return static_cast<double>(random() % 3) - 1; };
    return {position, {position.x + 1, position.y + step(), position.z + step()}, 90, 1, 1, side / 2};
}

/// The oracle. It transforms to camera space by yaw and pitch, and culls a cell if all eight corners of its box are
/// outside the same clip plane.
std::vector<bool> compute_visible_cells(const height_tree& tree, const camera& view_camera) {
    const double dx = view_camera.target.x - view_camera.position.x, dz = view_camera.target.z - view_camera.position.z;
    const double yaw = std::atan2(dz, dx),
                 pitch = std::atan2(view_camera.target.y - view_camera.position.y, std::hypot(dx, dz));
    const double cos_yaw = std::cos(yaw), sin_yaw = std::sin(yaw);
    const double cos_pitch = std::cos(pitch), sin_pitch = std::sin(pitch);
    const double slope = std::tan(view_camera.fov * std::numbers::pi / 360);
    const auto compute_outcode = [&](double col, double height, double row) {
        const double x = col - view_camera.position.x, y = height - view_camera.position.y,
                     z = row - view_camera.position.z;
        const double level = x * cos_yaw + z * sin_yaw, right = z * cos_yaw - x * sin_yaw;
        const double depth = level * cos_pitch + y * sin_pitch, up = y * cos_pitch - level * sin_pitch;
        const double top = depth * slope, edge = top * view_camera.aspect;
        return (right > edge) | (right < -edge) << 1 | (up > top) << 2 | (up < -top) << 3 |
               (depth < view_camera.near_distance) << 4 | (depth > view_camera.far_distance) << 5;
    };
    const unsigned size = tree.size();
    std::vector<bool> visible;
    for (unsigned row = 0; row + 1 < size; ++row) {
        for (unsigned col = 0; col + 1 < size; ++col) {
            const auto* cell_samples = &tree.samples()[row * size + col];
            const auto [low, high] =
                std::minmax({cell_samples[0], cell_samples[1], cell_samples[size], cell_samples[size + 1]});
            int common_outcode = 0x3f;
            for (unsigned corner = 0; corner < 8 && common_outcode != 0; ++corner) {
                common_outcode &= compute_outcode(
                    col + (corner & 1), ((corner & 2) != 0 ? high : low) * tree.height_scale(), row + (corner >> 2));
            }
            visible.push_back(common_outcode == 0);
        }
    }
    return visible;
}

/// Also checks that the nodes don't overlap, and that the count is right.
std::vector<bool> rasterize_kept_nodes(const height_tree& tree, const cull_result& result) {
    const std::size_t side = tree.root().width;
    std::vector<bool> kept(side * side);
    std::uint64_t area = 0;
    for (const auto [col, row, width] : result.kept) {
        for (std::size_t line = row; line < std::size_t{row} + width; ++line) {
            std::fill_n(kept.begin() + static_cast<std::ptrdiff_t>(line * side + col), width, true);
        }
        area += std::uint64_t{width} * width;
    }
    EXPECT_EQ(area, result.cells_kept);
    EXPECT_EQ(std::count(kept.begin(), kept.end(), true), area);
    return kept;
}

std::size_t count_set_difference(const std::vector<bool>& first, const std::vector<bool>& second) {
    std::size_t count = 0;
    for (std::size_t cell = 0; cell < first.size(); ++cell) count += first[cell] && !second[cell];
    return count;
}

/// Checks that each edge occurs once in each direction or lies on the border, and that the triangles cover the grid.
void expect_watertight(const height_tree& tree, const std::vector<patch>& patches) {
    std::vector<triangle> triangles;
    for (const auto& terrain_patch : patches) {
        const auto initial_size = triangles.size();
        tree.append_triangles(terrain_patch, triangles);
        ASSERT_EQ(triangles.size() - initial_size, tree.triangle_count(terrain_patch));
    }
    const int size = static_cast<int>(tree.size()), side = size - 1;
    std::vector<std::pair<int, int>> edges;
    int doubled_area = 0;
    for (const auto& corners : triangles) {
        const int a = static_cast<int>(corners[0]), b = static_cast<int>(corners[1]), c = static_cast<int>(corners[2]);
        const int cross_product_y =
            (b / size - a / size) * (c % size - a % size) - (b % size - a % size) * (c / size - a / size);
        ASSERT_GT(cross_product_y, 0);
        doubled_area += cross_product_y;
        edges.insert(edges.end(), {{a, b}, {b, c}, {c, a}});
    }
    EXPECT_EQ(doubled_area, 2 * side * side);
    std::ranges::sort(edges);
    ASSERT_EQ(std::ranges::adjacent_find(edges), edges.end());
    for (const auto& [from, to] : edges) {
        const auto share_border = [&](int first, int second) { return first == second && first % side == 0; };
        const bool is_border = share_border(from % size, to % size) || share_border(from / size, to / size);
        ASSERT_NE(is_border, std::ranges::binary_search(edges, std::pair(to, from))) << from << " to " << to;
    }
}

TEST(height_tree, cull_keeps_every_cell_that_scan_keeps) {
    std::mt19937 random(1);
    cull_result result;
    for (const auto& tree : {make_hills_tree(17, 0.1), make_hills_tree(65, 0), make_hills_tree(65, 1),
                             make_tree(33, [](auto, auto) { return 0; })}) {
        for (int round = 0; round < 150; ++round) {
            const auto view_camera = make_random_camera(random, tree.root().width);
            const auto visible = compute_visible_cells(tree, view_camera);
            tree.scan(frustum(view_camera), result);
            const auto scanned = rasterize_kept_nodes(tree, result);
            tree.cull(frustum(view_camera), result);
            ASSERT_EQ(count_set_difference(visible, scanned), 0) << "round " << round;
            ASSERT_EQ(count_set_difference(scanned, rasterize_kept_nodes(tree, result)), 0) << "round " << round;
            // The results may differ only if a plane passes exactly through a vertex.
            if (view_camera.fov == 90) continue;
            ASSERT_EQ(count_set_difference(scanned, visible), 0) << "round " << round;
        }
    }
}

TEST(height_tree, cull_keeps_at_most_25_percent_more_cells_than_are_visible) {
    std::mt19937 random(2);
    cull_result result;
    for (const auto& [size, camera_count] : {std::pair(257U, 40), std::pair(513U, 8), std::pair(1025U, 2)}) {
        const auto tree = make_hills_tree(size, 0.02);
        for (int round = 0; round < camera_count; ++round) {
            const auto view_camera = make_random_camera(random, size - 1);
            const auto visible = compute_visible_cells(tree, view_camera);
            tree.cull(frustum(view_camera), result);
            EXPECT_EQ(count_set_difference(visible, rasterize_kept_nodes(tree, result)), 0);
            EXPECT_LE(4 * result.cells_kept, 5 * std::count(visible.begin(), visible.end(), true)) << "round " << round;
            EXPECT_LT(result.nodes_tested, size * size / 10);
        }
    }
}

TEST(height_tree, verdicts_determine_the_kept_nodes) {
    std::mt19937 random(3);
    const auto tree = make_hills_tree(129, 0.1);
    cull_result result;
    for (int round = 0; round < 30; ++round) {
        const frustum view(make_random_camera(random, 128));
        round % 2 == 0 ? tree.cull(view, result) : tree.scan(view, result);
        std::vector<height_node> nodes{tree.root()}, kept;
        std::vector<std::size_t> level_ends;
        for (std::size_t index = 0; index < nodes.size(); ++index) {
            const auto node = nodes[index];
            const auto node_verdict = result.verdicts.at(index);
            if (node_verdict == verdict::inside || node_verdict == verdict::touched) kept.push_back(node);
            for (unsigned child_index = 0; node_verdict == verdict::split && child_index < 4; ++child_index) {
                nodes.push_back(node.child(child_index));
            }
            if (index + 1 == nodes.size() || nodes[index + 1].width != node.width) level_ends.push_back(index + 1);
        }
        EXPECT_EQ(result.level_ends, level_ends);
        EXPECT_EQ(result.nodes_tested, round % 2 == 0 ? nodes.size() : 128 * 128);
        EXPECT_TRUE(std::ranges::is_permutation(kept, result.kept));
    }
}

TEST(height_tree, a_walk_visits_every_block_and_keeps_all) {
    const auto tree = make_hills_tree(65, 0);
    cull_result result;
    tree.walk(result);
    EXPECT_EQ(result.nodes_tested, 1 + 4 + 16 + 64);
    EXPECT_EQ(rasterize_kept_nodes(tree, result), std::vector<bool>(64 * 64, true));
}

TEST(height_tree, cull_keeps_the_four_cells_around_a_single_visible_vertex) {
    for (const auto& [col, row] : {std::pair(32U, 32U), std::pair(8U, 21U), std::pair(37U, 43U)}) {
        const auto tree =
            make_tree(65, [=, x = col, z = row](auto i, auto j) { return i == x && j == z ? 65'535 : 0; });
        const vector3 tip{1.0 * col, 65'535 * tree.height_scale(), 1.0 * row};
        // The frustum's bottom plane passes just below `tip`, and slopes upward.
        const camera view_camera{{tip.x, tip.y - 0.5, tip.z - 10}, {tip.x, tip.y + 1.5, tip.z}, 20};
        cull_result result;
        tree.cull(frustum(view_camera), result);
        const auto kept = rasterize_kept_nodes(tree, result);
        const auto cell = row * 64 + col;
        EXPECT_TRUE(kept[cell] && kept[cell - 1] && kept[cell - 64] && kept[cell - 65]);
        EXPECT_EQ(result.cells_kept, 4);
    }
}

TEST(height_tree, a_vertical_camera_sees_a_rectangle_with_x_to_its_right) {
    const auto tree = make_tree(65, [](auto, auto) { return 0; });
    for (const double height : {9.75, -9.75}) {
        const camera view_camera{{32, height, 32}, {32, 0, 32}, 90, 2};
        cull_result result;
        tree.scan(frustum(view_camera), result);
        EXPECT_EQ(result.cells_kept, 40 * 20);
        EXPECT_TRUE(rasterize_kept_nodes(tree, result)[32 * 64 + 51]);
        EXPECT_EQ(view_camera.up(), (vector3{0, 0, height > 0 ? -1.0 : 1.0}));
    }
    EXPECT_NEAR((camera{{0, 1, 0}, {5e-324, 0, 5e-324}}.up().x), std::sqrt(0.5), 1e-12);
}

TEST(height_tree, stitched_patches_share_every_inner_edge_between_two_triangles) {
    for (const unsigned patch_cells : {2U, 4U}) {
        const auto tree = make_tree(
            17, [](auto col, auto row) { return col <= 8 ? 0 : (col * 7 + row * row) % 5 * 9000; }, patch_cells);
        std::vector<patch> patches;
        tree.select_patches({{8, 12, 30}, {8, 0, 8}}, std::array{tree.root()}, {}, patches);
        EXPECT_TRUE(std::ranges::any_of(patches, &patch::stitched));
        expect_watertight(tree, patches);
    }
}

TEST(height_tree, patches_are_watertight_and_drawn_only_if_they_contain_a_kept_cell) {
    std::mt19937 random(4);
    cull_result result;
    std::vector<patch> patches;
    for (const auto& tree :
         {make_hills_tree(65, 0.001, 2), make_hills_tree(65, 0.01, 4), make_hills_tree(129, 0.002, 8)}) {
        const std::size_t side = tree.root().width;
        for (int round = 0; round < 15; ++round) {
            const auto view_camera = make_random_camera(random, static_cast<double>(side));
            tree.cull(frustum(view_camera), result);
            tree.select_patches(view_camera, result.kept, {.pixel_error = 1.0 * round * round}, patches);
            expect_watertight(tree, patches);
            const auto kept = rasterize_kept_nodes(tree, result);
            for (const auto& [node, is_drawn, stitched] : patches) {
                bool contains_kept_cell = false;
                for (unsigned cell = 0; cell < unsigned{node.width} * node.width; ++cell) {
                    contains_kept_cell |= kept[(node.row + cell / node.width) * side + node.col + cell % node.width];
                }
                ASSERT_EQ(is_drawn, contains_kept_cell);
                ASSERT_TRUE(round > 0 || !is_drawn || node.width == tree.patch_cells());
            }
        }
    }
}

TEST(height_tree, screen_space_error_is_at_most_pixel_error) {
    const auto tree = make_hills_tree(257, 0.002, 8);
    const camera view_camera{{20, 70, 30}, {128, 0, 128}};
    const auto height = [&](unsigned col, unsigned row) {
        return tree.samples()[row * 257 + col] * tree.height_scale();
    };
    std::size_t finer_count = 1025;
    for (const double pixel_error : {1.0, 4.0, 16.0}) {
        std::vector<patch> patches;
        tree.select_patches(view_camera, std::array{tree.root()}, {.pixel_error = pixel_error}, patches);
        EXPECT_LT(patches.size(), std::exchange(finer_count, patches.size()));
        double max_pixel_error = 0;
        for (const auto& terrain_patch : patches) {
            const unsigned width = terrain_patch.node.width, step = width / 8;
            for (unsigned cell = 0; cell < width * width; ++cell) {
                const unsigned col = terrain_patch.node.col + cell % width, row = terrain_patch.node.row + cell / width;
                const unsigned i = col % step, j = row % step, left = col - i, top = row - j;
                const double corner_height = i > j ? height(left + step, top) : height(left, top + step);
                const double interpolated_height =
                    (height(left, top) * (step - std::max(i, j)) + corner_height * (std::max(i, j) - std::min(i, j)) +
                     height(left + step, top + step) * std::min(i, j)) /
                    step;
                const double distance = std::hypot(col - 20.0, height(col, row) - 70, row - 30.0);
                max_pixel_error = std::max(max_pixel_error, std::abs(interpolated_height - height(col, row)) * 540 *
                                                                std::numbers::sqrt3 / distance);
            }
        }
        EXPECT_LE(max_pixel_error, pixel_error);
        EXPECT_GT(max_pixel_error, pixel_error / 4);
    }
}

TEST(height_tree, invalid_arguments_throw) {
    const std::vector<std::uint16_t> flat(17 * 17);
    EXPECT_THROW(height_tree(std::vector<std::uint16_t>(20 * 30), 1), std::invalid_argument);
    EXPECT_THROW(height_tree(flat, 0), std::invalid_argument);
    for (const unsigned patch_cells : {0U, 1U, 6U, 32U})
        EXPECT_THROW(height_tree(flat, 1, patch_cells), std::invalid_argument);

    const vector3 position{1, 2, 3}, target{4, 5, 6};
    for (const auto& view_camera :
         {camera{position, position}, camera{position, {NAN, 0, 0}}, camera{position, target, 180},
          camera{position, target, 60, 0}, camera{position, target, 60, 1, 5, 5},
          camera{position, target, 60, 1, 1, INFINITY}}) {
        EXPECT_THROW(frustum{view_camera}, std::invalid_argument);
    }
    std::vector<patch> patches;
    const height_tree tree(flat, 1);
    EXPECT_THROW(tree.select_patches({position, target}, {}, {.pixel_error = -1}, patches), std::invalid_argument);
    EXPECT_THROW(tree.select_patches({position, target}, std::array{height_node{16, 0, 8}}, {}, patches),
                 std::invalid_argument);
}

}  // namespace height_tree_test
