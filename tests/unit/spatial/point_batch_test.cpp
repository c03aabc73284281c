#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include <gtest/gtest.h>

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>
#include <support/scan.hpp>

#include "point_test_support.hpp"

namespace quadscope {
namespace point_batch_test {

using namespace support;
using namespace point_test_support;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Scans the points in the order of x, and stops once x alone is too far.
template <class T>
std::vector<id_pair> scan_pairs(const point_set<T>& points, double radius) {
    std::vector<std::uint32_t> order = scan(points, box<double>{-infinity, -infinity, infinity, infinity});
    std::ranges::sort(order, {}, [&](std::uint32_t id) { return points.xs[id]; });
    std::vector<id_pair> pairs;
    for (std::size_t i = 0; i < order.size(); ++i) {
        const circle<double> area{to_double(points[order[i]]), radius};
        for (std::size_t j = i + 1;
             j < order.size() && contains(area, point<double>{points.xs[order[j]], area.center.y}); ++j) {
            if (contains(area, points[order[j]])) pairs.emplace_back(std::minmax(order[i], order[j]));
        }
    }
    std::ranges::sort(pairs);
    return pairs;
}

template <class Index, class T>
void expect_pairs(Index index, const point_set<T>& points, double radius, const std::vector<id_pair>& expected) {
    index.build(points.xs, points.ys);
    std::vector<id_pair> first_pairs, pairs{{7, 7}};
    index.find_pairs_within(radius, first_pairs);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        const scoped_simd_target forced(target);
        index.find_pairs_within(radius, pairs, 2);
        ASSERT_TRUE(pairs == first_pairs) << hwy::TargetName(target);
    }
    std::ranges::sort(pairs);
    ASSERT_TRUE(pairs == expected) << pairs.size() << " pairs instead of " << expected.size();
}

template <class T>
void check_pairs(const point_set<T>& points, double radius) {
    SCOPED_TRACE(testing::Message() << points.size() << " points, radius " << radius);
    const std::vector<id_pair> expected = scan_pairs(points, radius);
    expect_pairs(point_tree<T>(), points, radius, expected);
    expect_pairs(point_grid<T>({.max_depth = points.size() % 2 == 0 ? 12U : 0U}), points, radius, expected);
}

TEST(point_pairs, equal_a_scan_on_every_target_and_thread_count) {
    for (const distribution kind : all_distributions) {
        SCOPED_TRACE(kind);
        for (const std::size_t count : {0, 1, 2, 33, 150}) {
            for (const double radius : {-1.0, 0.0, 1 / 32.0, 0.3, infinity})
                check_pairs(make_points<float>(kind, count), radius);
        }
        check_pairs(make_points<double>(kind, 201), 5 / 32.0);
    }
    check_pairs(make_points<float>(distribution::swarms, 9000), 0.006);
    check_pairs(make_points<double>(distribution::clusters, 9001), 0.0002);
    check_pairs(make_points<float>(distribution::lattice, 4200), 1 / 32.0);
    // The radius is a rounding error away from the distances of many pairs.
    point_set<double> mesh;
    for (int row = 0; row < 30; ++row) {
        for (int column = 0; column < 30; ++column) mesh.add({1000 + column * 0.1, row * 0.1});
    }
    check_pairs(mesh, 0.1);
    // Enough points for two threads.
    const auto many_points = make_points<float>(distribution::uniform, 132'000);
    expect_pairs(point_tree<float>(), many_points, 0.0001, scan_pairs(many_points, 0.0001));
}

template <class T>
void check_pairs_at_extreme_magnitudes() {
    using limits = std::numeric_limits<T>;
    const auto unit = make_points<double>(distribution::uniform, 200);
    for (const double scale : {double{limits::max()}, std::sqrt(double{limits::max()}) * 8,
                               std::sqrt(double{limits::min()}), double{limits::denorm_min()} * 40}) {
        point_set<T> points;
        for (std::uint32_t id = 0; id < unit.size(); ++id)
            points.add({(2 * unit.xs[id] - 1) * scale, unit.ys[id] * scale});
        for (const double radius : {0.0, scale / 10, scale}) check_pairs(points, radius);
    }
}

TEST(point_pairs, equal_a_scan_at_any_magnitude) {
    check_pairs_at_extreme_magnitudes<float>();
    check_pairs_at_extreme_magnitudes<double>();
}

template <class Index, class Area, class T>
void expect_batch_hits(const Index& index, const point_set<T>& points, const std::vector<Area>& areas) {
    std::vector<std::size_t> offsets{9}, parallel_offsets;
    std::vector<std::uint32_t> ids{9}, parallel_ids;
    index.query_batch(areas, offsets, ids);
    index.query_batch(areas, parallel_offsets, parallel_ids, 2);
    ASSERT_TRUE(offsets == parallel_offsets && ids == parallel_ids);
    ASSERT_EQ(offsets.size(), areas.size() + 1);
    ASSERT_EQ(offsets.back(), ids.size());
    for (std::size_t i = 0; i < areas.size(); ++i)
        ASSERT_EQ(sort_ids({ids.data() + offsets[i], ids.data() + offsets[i + 1]}), scan(points, areas[i])) << i;
}

template <class Index, class T = Index::coordinate>
void check_batches(distribution kind, std::size_t point_count, std::size_t query_count, std::size_t k) {
    const auto points = make_points<T>(kind, point_count), targets = make_points<T>(kind, query_count, 2);
    Index index({.capacity = 8});
    index.build(points.xs, points.ys);

    std::vector<neighbor> expected;
    std::vector<circle<T>> circles;
    constexpr T infinite_edge = std::numeric_limits<T>::infinity();
    std::vector<box<T>> boxes{{-infinite_edge, -infinite_edge, infinite_edge, infinite_edge}};
    random_source random(3);
    for (std::uint32_t i = 0; i < targets.size(); ++i) {
        expected.append_range(scan_nearest(points, to_double(targets[i]), k));
        const T size = (static_cast<T>(random.below(9)) - 1) / 32;  // A negative size makes an empty area.
        circles.push_back({targets[i], size});
        boxes.push_back({targets.xs[i], targets.ys[i], targets.xs[i] + size, targets.ys[i] + size});
    }
    for (const int thread_count : {1, 2}) {
        std::vector<neighbor> neighbors{{9, 9}};
        index.find_nearest_batch(targets.xs, targets.ys, k, neighbors, thread_count);
        ASSERT_TRUE(neighbors == expected);
    }
    expect_batch_hits(index, points, circles);
    expect_batch_hits(index, points, boxes);
}

TEST(point_batches, equal_a_scan_in_the_order_of_the_queries) {
    check_batches<point_tree<float>>(distribution::swarms, 300, 2100, 3);
    check_batches<point_grid<double>>(distribution::lattice, 100, 2100, 1);
    check_batches<point_tree<double>>(distribution::clusters, 400, 40, 150);
    check_batches<point_grid<float>>(distribution::outside, 5, 40, std::numeric_limits<std::size_t>::max());
    check_batches<point_tree<float>>(distribution::stacked, 300, 40, 2);
    check_batches<point_tree<float>>(distribution::uniform, 0, 3, 2);
    check_batches<point_tree<float>>(distribution::uniform, 10, 3, 0);
    check_batches<point_tree<float>>(distribution::uniform, 10, 0, 2);
}

TEST(point_batches, invalid_arguments_are_named_and_change_nothing) {
    const std::vector<double> valid{1, 2}, invalid{1, infinity};
    point_tree<double> tree;
    tree.build(valid, valid);
    std::vector<neighbor> neighbors(1);
    std::vector<std::size_t> offsets(1);
    std::vector<std::uint32_t> ids(1);
    std::vector<id_pair> pairs(1);
    const std::vector<circle<double>> circles{{{1, 1}, 1}, {{infinity, 0.5}, 1}};

    EXPECT_EQ(capture_error_message([&] { tree.find_nearest_batch(valid, valid, 1, neighbors, 0); }),
              "thread_count must be at least 1, got 0");
    EXPECT_EQ(capture_error_message([&] { tree.find_nearest_batch(valid, {}, 1, neighbors); }),
              "xs and ys must have the same size, got 2 and 0");
    EXPECT_TRUE(capture_error_message([&] {
                    tree.find_nearest_batch(valid, invalid, 1, neighbors);
                }).ends_with("at position 1"));
    EXPECT_EQ(capture_error_message([&] { tree.query_batch(circles, offsets, ids); }),
              "areas[1]: a query's point must be finite, and its distance must not be NaN, got (x, y, distance) = "
              "(inf, 0.5, 1)");
    EXPECT_EQ(capture_error_message([&] { tree.query_batch(circles, offsets, ids, -2); }),
              "thread_count must be at least 1, got -2");
    EXPECT_EQ(capture_error_message([&] { tree.find_pairs_within(std::nan(""), pairs); }),
              "radius must be a number, got NaN");
    EXPECT_EQ(capture_error_message([&] { tree.find_pairs_within(1, pairs, 0); }),
              "thread_count must be at least 1, got 0");
    EXPECT_TRUE(neighbors.size() == 1 && offsets.size() == 1 && ids.size() == 1 && pairs.size() == 1);
}

}  // namespace point_batch_test
}  // namespace quadscope
