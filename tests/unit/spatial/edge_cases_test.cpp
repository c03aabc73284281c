#include <cstdint>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>
#include <support/point_sets.hpp>
#include <support/scan.hpp>

// Inputs that are known to break spatial indexes, with literal expected results.
#include "point_test_support.hpp"

namespace quadscope {
namespace edge_cases_test {

using namespace support;
using point_test_support::capture_error_message;
using ids = std::vector<std::uint32_t>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

point_tree<float> build_tree(const std::vector<point<double>>& points) {
    point_set<float> set;
    for (const point<double> p : points) set.add(p);
    point_tree<float> tree({.world = box<float>{0, 0, 8, 8}, .capacity = 1, .max_depth = 7});
    tree.build(set.xs, set.ys);
    return tree;
}

template <class Area = box<double>>
ids query_sorted_ids(const point_tree<float>& tree, const Area& area) {
    ids found;
    tree.query(area, found);
    return sort_ids(found);
}

ids find_nearest_ids(const point_tree<float>& tree, point<double> target, std::size_t k,
                     double max_distance = infinity) {
    ids found;
    tree.nearest(target, k, found, max_distance);
    return found;
}

TEST(geometry, shapes_include_their_boundary) {
    static_assert(contains(box<float>{0, 0, 1, 1}, point<double>{1, 0}));
    EXPECT_FALSE(contains(box<float>{0, 0, 1, 1}, point<double>{1 + 1e-12, 0}));
    EXPECT_TRUE(touches(box<double>{0, 0, 1, 1}, box<double>{1, 1, 2, 2}));
    EXPECT_FALSE(touches(box<double>{0, 0, 1, 1}, box<double>{0, 1.5, 2, 2}));
    EXPECT_TRUE(contains(circle<double>{{1, 1}, 5}, point<double>{4, 5}));
    EXPECT_FALSE(contains(circle<double>{{1, 1}, -5}, point<double>{1, 1}));
    EXPECT_TRUE(touches(circle<double>{{0, 0}, 5}, box<double>{3, 4, 9, 9}));
    EXPECT_FALSE(touches(circle<double>{{0, 0}, 5}, box<double>{4, 4, 9, 9}));
    EXPECT_EQ(squared_distance(point<float>{1, 2}, point<double>{4, 6}), 25);
}

TEST(point_tree, coincident_points_stop_splitting_at_max_depth) {
    const auto tree = build_tree(std::vector<point<double>>(9, {3, 3}));
    EXPECT_EQ(tree.shape(), (tree_shape{29, 22, 7}));
    EXPECT_EQ(query_sorted_ids(tree, {3, 3, 3, 3}).size(), 9);
}

TEST(point_tree, a_point_on_a_split_line_goes_to_the_greater_side_and_is_found_once) {
    const auto tree = build_tree({{1, 1}, {4, 4}});
    const cell bottom_right = tree.children(tree.root())[3];
    ASSERT_EQ(bottom_right.size(), 1);
    EXPECT_EQ(tree.id_at(bottom_right.begin), 1);
    EXPECT_EQ(query_sorted_ids(tree, {0, 0, 4, 4}), (ids{0, 1}));
    EXPECT_EQ(tree.measure(box<float>{4, 4, 5, 5}), (query_stats{4, 2, 1}));
}

TEST(point_tree, points_on_and_beyond_the_border_are_kept_and_found) {
    const auto tree = build_tree({{8, 8}, {-5, 20}});
    EXPECT_EQ(query_sorted_ids(tree, {8, 8, 8, 8}), ids{0});
    EXPECT_EQ(query_sorted_ids(tree, {-6, 19, -4, 21}), ids{1});
    EXPECT_EQ(query_sorted_ids(tree, circle<float>{{-5, 21}, 1}), ids{1});
    EXPECT_EQ(find_nearest_ids(tree, {-9, 30}, 1), ids{1});
}

TEST(point_tree, a_non_finite_coordinate_is_reported_by_index_and_the_tree_is_unchanged) {
    auto tree = build_tree({{1, 1}, {4, 4}});
    tree.configure({.threads = 2});
    for (const double invalid_value : {not_a_number, infinity, -infinity}) {
        for (const std::size_t index : {0, 17, 69'999, 70'002}) {
            auto points = make_points<float>(distribution::stacked, 70'003);
            (index % 2 == 0 ? points.xs : points.ys)[index] = static_cast<float>(invalid_value);
            EXPECT_TRUE(capture_error_message([&] {
                            tree.build(points.xs, points.ys);
                        }).ends_with(" " + std::to_string(index)));
            EXPECT_EQ(query_sorted_ids(tree, {0, 0, 4, 4}), (ids{0, 1}));
        }
    }
}

TEST(point_tree, invalid_arguments_are_rejected_with_the_valid_range) {
    auto tree = build_tree({{1, 1}});
    const std::vector<float> two(2), three(3);
    EXPECT_EQ(capture_error_message([&] { tree.build(two, three); }), "xs and ys must have the same size, got 2 and 3");
    EXPECT_EQ(capture_error_message([&] { tree.configure({.capacity = 0}); }), "capacity must be at least 1, got 0");
    EXPECT_EQ(capture_error_message([&] { tree.configure({.max_depth = 65}); }),
              "max_depth must be from 0 to 64, got 65");
    EXPECT_EQ(capture_error_message([&] { tree.configure({.threads = 0}); }), "threads must be at least 1, got 0");
    EXPECT_TRUE(
        capture_error_message([&] { tree.configure({.world = box<float>{1, 0, 0, 1}}); }).starts_with("world must"));
    EXPECT_NE(capture_error_message([&] { query_sorted_ids(tree, {0, not_a_number, 1, 1}); }), "no error");
    EXPECT_NE(capture_error_message([&] { query_sorted_ids(tree, circle<double>{{0, 0}, not_a_number}); }), "no error");
    EXPECT_NE(capture_error_message([&] { find_nearest_ids(tree, {infinity, 0}, 1); }), "no error");
}

TEST(point_tree, without_points_every_query_is_empty) {
    for (const auto& tree : {build_tree({}), point_tree<float>()}) {
        EXPECT_EQ(tree.shape(), (tree_shape{1, 1, 0}));
        EXPECT_EQ(query_sorted_ids(tree, {0, 0, 8, 8}), ids{});
        EXPECT_EQ(query_sorted_ids(tree, circle<float>{{0, 0}, 9}), ids{});
        EXPECT_EQ(tree.measure(box<float>{0, 0, 8, 8}), (query_stats{1, 0, 0}));
        EXPECT_EQ(find_nearest_ids(tree, {1, 1}, 10), ids{});
    }
}

TEST(point_tree, nearest_limits_k_to_the_point_count) {
    const auto tree = build_tree({{7, 7}, {1, 1}, {4, 5}});
    EXPECT_EQ(find_nearest_ids(tree, {0, 0}, 10), (ids{1, 2, 0}));
    EXPECT_EQ(find_nearest_ids(tree, {0, 0}, std::numeric_limits<std::size_t>::max()), (ids{1, 2, 0}));
    EXPECT_EQ(find_nearest_ids(tree, {1, 1}, 10, 5), (ids{1, 2}));
    EXPECT_EQ(find_nearest_ids(tree, {0, 0}, 0), ids{});
}

TEST(point_tree, a_double_query_is_not_rounded_to_float) {
    const auto tree = build_tree({{0.1, 0.1}});  // As a float, 0.1 is a little more than as a double.
    EXPECT_EQ(query_sorted_ids(tree, {0, 0, 0.1, 0.1}), ids{});
    EXPECT_EQ(query_sorted_ids(tree, box<float>{0, 0, 0.1F, 0.1F}), ids{0});
    EXPECT_EQ(query_sorted_ids(tree, circle<double>{{0.1, 0.1}, 1e-9}), ids{});
}

TEST(point_tree, the_sign_of_zero_makes_no_difference) {
    const auto tree = build_tree({{0.0, -0.0}, {-0.0, 0.0}});
    for (const double low : {0.0, -0.0}) {
        for (const double high : {0.0, -0.0}) EXPECT_EQ(query_sorted_ids(tree, {low, low, high, high}), (ids{0, 1}));
    }
}

TEST(point_grid, a_few_outliers_do_not_enlarge_the_cells) {
    std::vector<float> xs{-1e9F, 3e8F}, ys{5, 1e9F};
    for (int row = 0; row < 100; ++row) {
        for (int column = 0; column < 100; ++column) {
            xs.push_back(static_cast<float>(column));
            ys.push_back(static_cast<float>(row));
        }
    }
    point_grid<float> grid;
    grid.build(xs, ys);
    const auto stats = grid.measure(box<float>{50, 50, 52, 52});
    EXPECT_EQ(stats.found, 9);
    EXPECT_LT(stats.checked, 500);
    std::vector<std::uint32_t> found;
    grid.query(box<float>{-2e9F, 0, -1, 9}, found);
    grid.nearest(point<float>{2e8F, 9e8F}, 1, found);
    EXPECT_EQ(found, (std::vector<std::uint32_t>{0, 1}));
}

TEST(point_tree, a_negative_denormal_is_left_of_zero_in_a_large_world) {
    std::vector<float> xs(2000, -std::numeric_limits<float>::denorm_min()), ys(2000, -4000);
    xs[0] = 0;
    point_tree<float> tree({.world = box<float>{-4096, -4096, 4096, 4096}, .capacity = 1, .max_depth = 5});
    tree.build(xs, ys);
    EXPECT_EQ(tree.children(tree.root())[0].size(), 1999);
    EXPECT_EQ(tree.count(box<float>{xs[1], -4000, xs[1], -4000}), 1999);
}

TEST(point_tree, huge_and_empty_areas_are_safe) {
    const auto points = make_points<float>(distribution::swarms, 500);
    point_tree<float> tree;
    tree.build(points.xs, points.ys);
    for (const double huge : {1e308, infinity}) {
        EXPECT_EQ(query_sorted_ids(tree, {-huge, -huge, huge, huge}).size(), 500);
        EXPECT_EQ(query_sorted_ids(tree, {huge, huge, huge, huge}), ids{});
        EXPECT_EQ(tree.count(circle<double>{{0, 0}, huge}), 500);
    }
    EXPECT_EQ(tree.measure(circle<double>{{1e308, -1e308}, 1}), query_stats{});
    EXPECT_EQ(find_nearest_ids(tree, {1e308, 0}, 3), (ids{0, 1, 2}));  // All distances round to the same value.
    EXPECT_EQ(tree.measure(box<double>{0.6, 0, 0.4, 1}), query_stats{});
    EXPECT_EQ(tree.measure(circle<double>{{0.5, 0.5}, -1}), query_stats{});
}

TEST(point_tree, results_are_appended) {
    const auto tree = build_tree({{1, 1}, {4, 4}});
    ids found{7};
    tree.query(box<float>{3, 3, 5, 5}, found);
    tree.nearest(point<float>{0, 0}, 1, found);
    EXPECT_EQ(found, (ids{7, 1, 0}));
}

TEST(point_tree, a_visitor_can_stop_early) {
    const auto tree = build_tree({{1, 1}, {2, 2}, {5, 5}, {6, 6}});
    int call_count = 0;
    EXPECT_FALSE(tree.visit(box<float>{0, 0, 8, 8}, [&](std::uint32_t) { return ++call_count < 3; }));
    EXPECT_EQ(call_count, 3);
    EXPECT_TRUE(tree.visit(box<float>{0, 0, 8, 8}, [](std::uint32_t) { return true; }));
}

TEST(point_tree, options_take_effect_on_the_next_build_and_copies_are_independent) {
    auto tree = build_tree({{1, 1}, {4, 4}});
    const auto copy = tree;
    tree.configure({.capacity = 9});
    EXPECT_EQ(tree.shape().leaves, 4);
    const std::vector<float> coordinates{6, 7};
    tree.build(coordinates, coordinates);
    EXPECT_EQ(tree.shape().leaves, 1);
    EXPECT_EQ(query_sorted_ids(copy, {0, 0, 4, 4}), (ids{0, 1}));
}

TEST(point_tree, builds_the_same_tree_on_any_thread_count) {
    // Enough points for the threads to share the top sort and the subtrees.
    std::mt19937 random(1);
    std::uniform_real_distribution<float> coordinate;
    std::vector<float> xs(300'000), ys(xs.size());
    for (auto* column : {&xs, &ys}) std::ranges::generate(*column, [&] { return coordinate(random); });
    const auto list_ids = [&](unsigned thread_count) {
        point_tree<float> tree({.threads = thread_count});
        tree.build(xs, ys);
        ids found;
        tree.query(box<float>{0, 0, 0.7F, 0.7F}, found);
        return found;
    };
    const auto expected = list_ids(1);
    EXPECT_GT(expected.size(), xs.size() / 3);
    EXPECT_EQ(list_ids(4), expected);
}

TEST(point_tree, many_threads_may_query_at_once) {
    const auto points = make_points<float>(distribution::swarms, 5000);
    point_tree<float> tree;
    tree.build(points.xs, points.ys);
    const auto run_queries = [&](double position) {
        const box<double> area{position, position, position + 0.2, position + 0.2};
        const ids expected_hits = scan(points, area),
                  expected_neighbors = find_nearest_ids(tree, {position, position}, 10);
        for (int i = 0; i < 200; ++i)
            ASSERT_TRUE(query_sorted_ids(tree, area) == expected_hits &&
                        find_nearest_ids(tree, {position, position}, 10) == expected_neighbors);
    };
    const std::jthread other(run_queries, 0.2);
    run_queries(0.6);
}

TEST(point_grid, has_the_minimum_depth_at_which_the_mean_cell_size_is_within_capacity) {
    const auto compute_shape = [](std::size_t count, unsigned max_depth) {
        const auto points = make_points<float>(distribution::uniform, count);
        point_grid<float> grid({.capacity = 4, .max_depth = max_depth});
        grid.build(points.xs, points.ys);
        return grid.shape();
    };
    EXPECT_EQ(compute_shape(256, 7), (tree_shape{64, 64, 3}));
    EXPECT_EQ(compute_shape(257, 7), (tree_shape{256, 256, 4}));
    EXPECT_EQ(compute_shape(257, 2), (tree_shape{16, 16, 2}));
    EXPECT_EQ(compute_shape(257, 0), (tree_shape{1, 1, 0}));
}

}  // namespace edge_cases_test
}  // namespace quadscope
