// The point indexes on the globe, and at magnitudes whose squares a double cannot hold.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <gtest/gtest.h>

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>
#include <support/scan.hpp>

#include "point_test_support.hpp"

namespace quadscope {
namespace point_metric_test {

using namespace support;
using namespace point_test_support;

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Index, class T = Index::coordinate>
void check_globe_queries(distribution kind, const point_options<T>& options) {
    point_sampler sampler(kind, 1);
    const auto sample_position = [&] {
        const point<double> p = sampler.sample_point();
        return point<double>{360 * p.x - 180, 180 * p.y - 90};
    };
    point_set<T> points;
    while (points.size() < 700) points.add(sample_position());
    Index index(options);
    index.build(points.xs, points.ys);

    random_source random(2);
    const std::vector<point<double>> special_targets{{180, 0}, {-180, 45},    {179.9, -3},
                                                     {12, 90}, {-100, -89.9}, {545, 100}};
    for (std::uint32_t i = 0; i < 24; ++i) {
        const point<double> target = i < special_targets.size() ? special_targets[i] : sample_position();
        std::vector<globe::neighbor> all(points.size());
        for (std::uint32_t id = 0; id < points.size(); ++id)
            all[id] = {id, globe::compute_distance(globe::normalize_point(target), to_double(points[id]))};
        std::ranges::stable_sort(all, {}, &globe::neighbor::distance);

        // The boundary passes through a point.
        const circle<double> area{target, all[random.below(i % 2 == 0 ? 40 : all.size())].distance};
        std::vector<std::uint32_t> expected_ids, ids, visited;
        std::vector<globe::neighbor> expected_filtered, found;
        const auto is_odd = [](std::uint32_t id) { return id % 2 == 1; };
        for (const globe::neighbor& entry : all) {
            if (entry.distance > area.radius) break;
            expected_ids.push_back(entry.id);
            if (is_odd(entry.id) && expected_filtered.size() < 10) expected_filtered.push_back(entry);
        }
        index.query_on_globe(area, ids);
        index.visit_on_globe(area, [&](std::uint32_t id) { visited.push_back(id); });
        ASSERT_EQ(sort_ids(ids), sort_ids(expected_ids));
        ASSERT_EQ(visited, ids);
        ASSERT_EQ(index.count_on_globe(area), ids.size());
        ASSERT_EQ(index.measure_on_globe(area).found, ids.size());

        const double x = globe::normalize_point(target).x;
        for (const box<double> crossing : {box<double>{x, -30, x / 2, 60}, box<double>{x / 2, -30, x, 60}}) {
            const auto is_inside = [&](const globe::neighbor& entry) {
                const auto p = to_double(points[entry.id]);
                return globe::intersects_wrapped(crossing, {p.x, p.y, p.x, p.y});
            };
            ASSERT_EQ(index.measure_on_globe(crossing).found, std::ranges::count_if(all, is_inside));
            ASSERT_EQ(index.count_on_globe(crossing), std::ranges::count_if(all, is_inside));
        }

        index.nearest_on_globe(target, 10, found, area.radius, is_odd);
        ASSERT_TRUE(found == expected_filtered);
        found.clear();
        all.resize(i % 3 == 0 ? 1 : 1 + random.below(200));
        index.nearest_on_globe(target, all.size(), found);
        ASSERT_TRUE(found == all);
    }
    EXPECT_EQ(index.count_on_globe({{0, 0}, infinity}), points.size());
    EXPECT_EQ(index.count_on_globe({{0, 0}, -1}), 0);
}

TEST(points_on_globe, equal_a_scan_at_the_poles_and_across_the_antimeridian) {
    for (const distribution kind :
         {distribution::swarms, distribution::clusters, distribution::lattice, distribution::stacked}) {
        SCOPED_TRACE(kind);
        check_globe_queries<point_tree<double>>(kind, {.capacity = 4});
        check_globe_queries<point_tree<float>>(kind, {.world = box<float>{-10, -10, 30, 30}});
        check_globe_queries<point_grid<double>>(kind, {.capacity = 4});
    }
}

TEST(points_on_globe, points_outside_the_globe_are_rejected) {
    const std::vector<double> xs{10, 200.5}, ys{0, 1};
    point_tree<double> tree;
    EXPECT_EQ(tree.count_on_globe({{0, 0}, 1}), 0);
    tree.build(xs, ys);
    std::vector<globe::neighbor> found;
    const std::string expected =
        "a query on the globe needs points with x from -180 to 180 and y from -90 to 90, got the bounds (10, 0, 200.5, "
        "1)";
    EXPECT_EQ(capture_error_message([&] { tree.nearest_on_globe({0, 0}, 1, found); }), expected);
    EXPECT_EQ(capture_error_message([&] { return tree.count_on_globe({{0, 0}, 1}); }), expected);
}

/// A power of two scales without rounding error, so the unscaled points are an independent oracle.
TEST(point_tree, scaling_by_a_power_of_two_changes_no_result) {
    const auto unit = make_points<double>(distribution::swarms, 500);
    for (const double scale : {0x1p-960, 0x1p-530, 0x1p-465, 0x1p470, 0x1p515, 0x1p1023}) {
        SCOPED_TRACE(scale);
        point_set<double> points;
        for (std::uint32_t id = 0; id < unit.size(); ++id) points.add({unit.xs[id] * scale, unit.ys[id] * scale});
        point_tree<double> tree({.capacity = 16});
        tree.build(points.xs, points.ys);
        for (std::uint32_t i = 0; i < 12; ++i) {
            const point<double> target = i % 2 == 0 ? unit[i] : point<double>{1.5 - i / 4.0, 0.5};
            const circle<double> area{{target.x * scale, target.y * scale}, i / 16.0 * scale};
            std::vector<std::uint32_t> ids;
            tree.query(area, ids);
            ASSERT_EQ(sort_ids(ids), scan(unit, circle<double>{target, i / 16.0}));
            for (const std::size_t k : {1, 5, 60}) {
                ids.clear();
                tree.nearest(area.center, k, ids);
                ASSERT_TRUE(std::ranges::equal(ids, scan_nearest(unit, target, k), {}, {}, &neighbor::id));
            }
        }
    }
}

template <class T>
void check_nearest_queries(distribution kind) {
    const auto points = make_points<T>(kind, 3000);
    point_tree<T> tree;
    tree.build(points.xs, points.ys);
    random_source random(4);
    for (std::uint32_t i = 0; i < 40; ++i) {
        const point<double> target =
            i % 3 == 0 ? to_double(points[i]) : point<double>{random.uniform(-1, 2), random.uniform()};
        const std::size_t k = i % 4 == 0 ? 1 : static_cast<std::size_t>(random.log_uniform(2, 4000));
        const std::uint32_t divisor = std::array{1, 2, 9, 200, 5000}[i % 5];
        const auto filter = [&](std::uint32_t id) { return (id + 1) % divisor == 0; };
        const std::vector<neighbor> expected = scan_nearest(points, target, k, infinity, filter);
        for (const std::int64_t simd_target : hwy::SupportedAndGeneratedTargets()) {
            const scoped_simd_target forced(simd_target);
            std::vector<neighbor> found;
            divisor == 1 ? tree.nearest(target, k, found) : tree.nearest(target, k, found, infinity, filter);
            ASSERT_TRUE(found == expected) << kind << ", k " << k << ", query " << i;
        }
    }
}

TEST(point_tree, nearest_equals_a_scan_for_any_k_and_any_selectivity_of_the_filter) {
    for (const distribution kind : all_distributions) check_nearest_queries<float>(kind);
    check_nearest_queries<double>(distribution::clusters);
}

}  // namespace point_metric_test
}  // namespace quadscope
