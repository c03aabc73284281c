#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>
#include <support/point_sets.hpp>
#include <support/pointer_quadtree.hpp>
#include <support/scan.hpp>

#include "point_test_support.hpp"

namespace quadscope {
namespace property_test {

using namespace support;
using point_test_support::scoped_simd_target;

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Area>
struct area_case {
    Area area;
    std::vector<std::uint32_t> ids;
};

struct nearest_case {
    point<double> target;
    std::size_t k;
    double max_distance;
    bool is_filtered;
    std::vector<neighbor> neighbors;
};

bool passes_filter(std::uint32_t id) {
    return id % 3 == 1;
}

/// Random queries with their results from a scan. Most lie on or next to a point or a split line, to expose rounding.
template <class T>
struct query_cases {
    std::vector<area_case<box<double>>> boxes;
    std::vector<area_case<circle<double>>> circles;
    std::vector<nearest_case> nearest;

    query_cases(const point_set<T>& points, std::uint32_t count, double scale = 1) {
        random_source random(points.size());
        const auto pick_point = [&]() -> point<double> {
            const std::uint32_t kind = random.below(points.size() == 0 ? 2 : 5);
            if (kind == 0) return {scale * random.uniform(-0.2, 1.2), scale * random.uniform(-0.2, 1.2)};
            if (kind == 1) return {scale * (random.below(17) / 16.0), scale * (random.below(17) / 16.0)};
            const point<double> p = to_double(points[random.below(points.size())]);
            if (kind == 2) return {std::nextafter(p.x, 0.0), std::nextafter(p.y, scale)};
            return p;
        };
        for (std::uint32_t i = 0; i < count; ++i) {
            const point<double> a = pick_point();
            const double side = scale * random.log_uniform(1e-5, 0.3);
            const point<double> b = i % 2 == 0 ? pick_point() : point<double>{a.x + side, a.y - side};
            const box<double> area = hull<double>({a.x, a.y, a.x, a.y}, {b.x, b.y, b.x, b.y});
            boxes.push_back({area, scan(points, area)});
            const circle<double> disc{a, i % 7 == 6 ? 0 : std::hypot(a.x - b.x, a.y - b.y)};
            circles.push_back({disc, scan(points, disc)});

            constexpr std::array<std::size_t, 9> k_values{10, 1, 16, 3, 10, 17, 8, 200, 12};
            nearest_case query{a, k_values[i % k_values.size()], i % 4 == 3 ? disc.radius : infinity, i % 5 == 4, {}};
            query.neighbors = scan_nearest(points, a, query.k, query.max_distance,
                                           [&](std::uint32_t id) { return !query.is_filtered || passes_filter(id); });
            nearest.push_back(query);
        }
    }
};

/// Compares in linear time, since a large answer is costly to sort.
bool are_same_ids(const std::vector<std::uint32_t>& actual, const std::vector<std::uint32_t>& ascending) {
    if (actual.size() != ascending.size()) return false;
    std::vector<char> is_missing(ascending.empty() ? 0 : ascending.back() + 1);
    for (const std::uint32_t id : ascending) is_missing[id] = 1;
    return std::ranges::all_of(
        actual, [&](std::uint32_t id) { return id < is_missing.size() && std::exchange(is_missing[id], 0) == 1; });
}

template <class Index, class Area>
void expect_hits(const Index& index, const std::vector<area_case<Area>>& cases) {
    for (const auto& [area, expected] : cases) {
        std::vector<std::uint32_t> listed, visited;
        index.query(area, listed);
        index.visit(area, [&](std::uint32_t id) { visited.push_back(id); });
        ASSERT_TRUE(are_same_ids(listed, expected)) << listed.size() << " hits instead of " << expected.size();
        ASSERT_TRUE(are_same_ids(visited, expected));
        ASSERT_EQ(index.count(area), expected.size());
        ASSERT_EQ(index.measure(area).found, expected.size());
    }
}

template <class Index, class T>
void expect_query_results(const Index& index, const query_cases<T>& queries) {
    expect_hits(index, queries.boxes);
    expect_hits(index, queries.circles);
    for (const nearest_case& query : queries.nearest) {
        std::vector<neighbor> neighbors;
        std::vector<std::uint32_t> ids;
        if (query.is_filtered) {
            index.nearest(query.target, query.k, neighbors, query.max_distance, passes_filter);
            index.nearest(query.target, query.k, ids, query.max_distance, passes_filter);
        } else {
            index.nearest(query.target, query.k, neighbors, query.max_distance);
            index.nearest(query.target, query.k, ids, query.max_distance);
        }
        ASSERT_TRUE(neighbors == query.neighbors)
            << query.k << " nearest to " << query.target.x << ", " << query.target.y;
        ASSERT_TRUE(std::ranges::equal(ids, neighbors, {}, {}, &neighbor::id));
    }
}

unsigned compute_grid_depth(std::uint32_t count, std::uint32_t capacity, unsigned max_depth) {
    unsigned depth = 0;
    while (depth < std::min(max_depth, 12U) && count / std::pow(4, depth) > capacity) ++depth;
    return depth;
}

struct tree_limits {
    std::uint32_t capacity;
    unsigned max_depth;
};

/// Builds on every instruction set, and also with two threads if there are more than 50,000 points.
template <class Index, class T>
void expect_equal_to_oracles(Index& index, const point_set<T>& points, const query_cases<T>& queries,
                             tree_limits limits) {
    constexpr bool is_grid = std::is_same_v<Index, point_grid<T>>;
    const box<T> world{0, 0, 1, 1};
    const unsigned depth =
        is_grid ? compute_grid_depth(points.size(), limits.capacity, limits.max_depth) : limits.max_depth;
    const pointer_quadtree<T> oracle(points, world, limits.capacity, depth, is_grid);
    const std::vector<leaf<T>> leaves = oracle.leaves();
    const tree_shape shape = is_grid ? tree_shape{leaves.size(), leaves.size(), depth} : oracle.shape();
    std::vector<query_stats> box_stats, circle_stats;
    for (const auto& query : queries.boxes) box_stats.push_back(oracle.measure(query.area));
    for (const auto& query : queries.circles) circle_stats.push_back(oracle.measure(query.area));

    std::vector<std::uint32_t> first_order;
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        const scoped_simd_target forced(target);
        for (unsigned threads = 1; threads <= (points.size() > 50'000 ? 2 : 1); ++threads) {
            SCOPED_TRACE(testing::Message()
                         << hwy::TargetName(target) << ", " << threads << " threads, " << points.size()
                         << " points, capacity " << limits.capacity << ", max_depth " << limits.max_depth);
            index.configure({world, limits.capacity, limits.max_depth, threads});
            index.build(points.xs, points.ys);
            ASSERT_TRUE(index.shape() == shape);
            if (first_order.empty() || points.size() < 50'000) {  // Otherwise only shape and order are compared.
                ASSERT_TRUE(collect_leaves(index) == leaves);
            }
            std::vector<std::uint32_t> order(index.size());
            bool are_points_intact = index.size() == points.size();
            for (std::uint32_t slot = 0; slot < index.size(); ++slot) {
                order[slot] = index.id_at(slot);
                are_points_intact &= index.point_at(slot) == points[order[slot]];
            }
            if (first_order.empty()) first_order = order;
            ASSERT_TRUE(order == first_order);
            ASSERT_TRUE(are_points_intact);
            for (std::size_t i = 0; i < box_stats.size(); ++i) {
                ASSERT_TRUE(index.measure(queries.boxes[i].area) == box_stats[i]);
                ASSERT_TRUE(index.measure(queries.circles[i].area) == circle_stats[i]);
            }
            if (threads == 1) expect_query_results(index, queries);  // With two threads, the slot order is identical.
        }
    }
}

template <class T>
void check_sizes(distribution kind, std::initializer_list<std::uint32_t> counts,
                 std::initializer_list<tree_limits> all_limits, std::uint32_t query_count) {
    point_tree<T> tree;  // Reused, as on successive frames.
    point_grid<T> grid;
    for (const std::uint32_t count : counts) {
        const point_set<T> points = make_points<T>(kind, count, count + 1);
        const query_cases<T> queries(points, query_count);
        for (const tree_limits limits : all_limits) {
            expect_equal_to_oracles(tree, points, queries, limits);
            expect_equal_to_oracles(grid, points, queries, limits);
            if (testing::Test::HasFailure()) return;
        }
    }
}

/// Query results must be exact for any offset, scale and world.
template <class T>
void check_worlds(distribution kind) {
    constexpr double max_value = std::numeric_limits<T>::max(), min_value = std::numeric_limits<T>::denorm_min();
    const point_set<double> unit = make_points<double>(kind, 700);
    const std::array<std::pair<double, double>, 9> transforms{{{1, 0},
                                                               {2, -1},
                                                               {0x1p-12, 0.75},
                                                               {0.3, 1e4},
                                                               {360, -180},
                                                               {max_value / 3, 0},
                                                               {max_value / 3.1, -max_value / 2},
                                                               {1e-22, 0},
                                                               {min_value * 50, 0}}};
    for (const auto& [scale, offset] : transforms) {
        SCOPED_TRACE(testing::Message() << "scale " << scale << ", offset " << offset);
        point_set<T> points;
        for (std::uint32_t id = 0; id < unit.size(); ++id) {
            points.add({unit.xs[id] * scale + offset, unit.ys[id] * scale + offset});
        }
        const query_cases<T> queries(points, 20, scale);
        const auto transform = [&, factor = scale, shift = offset](double v) {
            return static_cast<T>(v * factor + shift);
        };
        const std::array<std::optional<box<T>>, 3> worlds{
            std::nullopt, box<T>{transform(0.1), transform(0.3), transform(0.8), transform(0.7)},
            box<T>{transform(0.5), transform(0.5), transform(0.5), transform(0.5)}};
        for (const auto& world : worlds) {
            for (const point_options<T>& options : {point_options<T>{world}, {world, 1, max_depth_limit}}) {
                point_tree<T> tree(options);
                tree.build(points.xs, points.ys);
                expect_query_results(tree, queries);
                const pointer_quadtree<T> oracle(points, tree.world(), options.capacity, options.max_depth);
                ASSERT_TRUE(collect_leaves(tree) == oracle.leaves());
                point_grid<T> grid(options);
                grid.build(points.xs, points.ys);
                expect_query_results(grid, queries);
            }
        }
    }
}

class indexes : public testing::TestWithParam<distribution> {};

TEST_P(indexes, equal_the_oracles_at_the_extremes_of_capacity_and_depth) {
    const auto all_limits = {tree_limits{1, 0}, {1, 1}, {1, 16}, {4, 7}, {16, 12}, {64, 20}, {1024, 16}, {~0U, 16}};
    check_sizes<float>(GetParam(), {0, 1, 2, 5, 16, 17, 63, 260, 3000, 33}, all_limits, 12);
    check_sizes<double>(GetParam(), {0, 1, 8, 9, 65, 1100}, all_limits, 12);
}

TEST_P(indexes, equal_the_oracles_on_many_queries_at_the_default_capacity) {
    const tree_limits defaults{point_options<float>{}.capacity, 20};
    check_sizes<float>(GetParam(), {4000}, {defaults}, 200);
    check_sizes<double>(GetParam(), {2000}, {defaults}, 100);
}

TEST_P(indexes, equal_the_oracles_on_large_sets_with_one_and_two_threads) {
    check_sizes<float>(GetParam(), {200'000}, {{16, 12}}, 4);
    check_sizes<double>(GetParam(), {140'001}, {{32, 16}}, 2);
    check_sizes<float>(GetParam(), {66'001}, {{4, 0}, {1024, 2}}, 2);
}

TEST_P(indexes, equal_a_scan_in_any_world_and_at_any_magnitude) {
    check_worlds<float>(GetParam());
    check_worlds<double>(GetParam());
}

TEST_P(indexes, built_incrementally_equal_a_full_build) {
    const box<double> world{0, 0, 1, 1};
    for (const auto [capacity, max_depth] : {tree_limits{1, 30}, {4, 5}, {16, 48}, {300, 12}}) {
        point_sampler source(GetParam(), capacity);
        random_source random(capacity);
        auto points = source.sample_points<double>(2400);
        const point_options<double> options{world, capacity, max_depth};
        point_tree<double> previous(options), patched(options), rebuilt(options);
        previous.build(points.xs, points.ys);
        for (int round = 0; round < 40; ++round) {
            // Points move onto a few shared positions and away again, so cells split and merge.
            std::vector<std::uint32_t> moved;
            for (std::uint32_t count = random.below(7); moved.size() < count;) {
                const std::uint32_t id = moved.emplace_back(random.below(round % 2 == 0 ? 60 : points.size()));
                const auto destination = random.below(3) == 0 ? source.sample_point() : points[random.below(3)];
                points.xs[id] = destination.x;
                points.ys[id] = destination.y;
            }
            const std::uint32_t size = points.size() + random.below(7) - 3;
            while (points.size() < size) points.add(source.sample_point());
            points.xs.resize(size);
            points.ys.resize(size);

            patched.build(points.xs, points.ys, previous, moved);
            rebuilt.build(points.xs, points.ys);
            ASSERT_TRUE(patched.shape() == rebuilt.shape());
            ASSERT_TRUE(collect_leaves(patched) == collect_leaves(rebuilt));
            if (round % 8 == 7) expect_query_results(patched, query_cases<double>(points, 9));
            std::swap(previous, patched);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(on, indexes, testing::ValuesIn(all_distributions),
                         [](const auto& tested) { return std::string(to_string_view(tested.param)); });

}  // namespace property_test
}  // namespace quadscope
