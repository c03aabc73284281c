#include "box_test_support.hpp"

namespace quadscope::box_metric_test {

using namespace box_test_support;

/// Many of the points are on a pole, on the antimeridian or on a coarse lattice, so there are ties.
point<double> make_globe_point(support::random_source& random) {
    const point<double> any{random.uniform(-180, 180), random.uniform(-90, 90)};
    return std::array{any,
                      any,
                      any,
                      point<double>{std::copysign(180, any.x), any.y},
                      point<double>{any.x, std::copysign(90, any.y)},
                      point<double>{30 * std::round(any.x / 30), 30 * std::round(any.y / 30)}}[random.below(6)];
}

box<double> make_globe_box(support::random_source& random) {
    const auto [x, y] = make_globe_point(random);
    const double size = random.below(4) == 0 ? 0 : random.log_uniform(0.01, 60);
    return {x, y, x + size > 180 ? x + size - 360 : x + size, std::min(y + size / 2, 90.0)};
}

TEST(box_tree_on_globe, matches_a_linear_scan) {
    support::random_source random(1);
    std::vector<box<double>> items(300);
    box_tree<double> tree({.capacity = 4});
    for (std::uint32_t id = 0; id < items.size(); ++id)
        tree.insert(globe::get_unwrapped_bounds(items[id] = make_globe_box(random)), id, {.category = 1U << id % 3});
    ASSERT_GT(std::ranges::count_if(items, globe::crosses_antimeridian), 10);

    for (int round = 0; round < 120; ++round) {
        const std::uint32_t bits = round % 2 == 0 ? 7 : 5, rejected_id = random.below(items.size());
        const auto run_query = [&](const auto& query) {
            query(globe::exact_boxes{items}, category_mask{bits}, [&](std::uint32_t id) { return id != rejected_id; });
        };
        const point<double> center = make_globe_point(random), wrapped_center{center.x + (round % 3) * 360, center.y};
        const auto compute_distance = [&](const box<double>& item) {
            return globe::compute_distance(globe::normalize_point(wrapped_center), item);
        };
        const box<double> area = make_globe_box(random);
        // An item lies exactly on the circle.
        const circle<double> range{wrapped_center, compute_distance(items[random.below(items.size())])};
        std::vector<std::uint32_t> in_circle, in_box;
        std::vector<globe::neighbor> neighbors;
        for (std::uint32_t id = 0; id < items.size(); ++id) {
            if ((1U << id % 3 & bits) == 0 || id == rejected_id) continue;
            if (globe::intersects_wrapped(area, items[id])) in_box.push_back(id);
            if (compute_distance(items[id]) > range.radius) continue;
            in_circle.push_back(id);
            neighbors.push_back({id, compute_distance(items[id])});
        }
        std::ranges::stable_sort(neighbors, {}, &globe::neighbor::distance);
        const std::size_t k = std::array{1, 7, 400}[random.below(3)];
        neighbors.resize(std::min(neighbors.size(), k));

        run_query([&](auto... filters) {
            std::vector<std::uint32_t> circle_ids, box_ids;
            std::vector<globe::neighbor> found;
            tree.query_on_globe(range, circle_ids, filters...);
            tree.query_on_globe(area, box_ids, filters...);
            tree.nearest_on_globe(wrapped_center, k, found, range.radius, filters...);
            EXPECT_EQ(to_sorted(circle_ids), in_circle);
            EXPECT_EQ(to_sorted(box_ids), in_box);
            EXPECT_EQ(found, neighbors);
            EXPECT_EQ(tree.measure_on_globe(range, filters...).found, in_circle.size());
        });
    }
}

TEST(box_tree_on_globe, intersects_boxes_across_the_antimeridian) {
    constexpr box<double> crossing{170, 0, -170, 10};
    EXPECT_TRUE(globe::intersects_wrapped(crossing, {-175, 5, -160, 20}));
    EXPECT_TRUE(globe::intersects_wrapped({175, 5, 176, 20}, crossing));
    EXPECT_TRUE(globe::intersects_wrapped(crossing, {179, 10, -179, 20}));
    EXPECT_FALSE(globe::intersects_wrapped(crossing, {-169, 0, 169, 10}));
    EXPECT_FALSE(globe::intersects_wrapped({-169, 0, 169, 10}, crossing));
    EXPECT_FALSE(globe::intersects_wrapped(crossing, {179, 11, -179, 20}));
}

TEST(box_tree_on_globe, rejects_invalid_boxes_and_appends_nothing) {
    box_tree<float> tree;
    tree.insert({0, 0, 1, 1}, 0);
    tree.insert({0, 0, 1, 1}, 5);
    const circle<double> area{{0, 0}, 1};
    const std::vector<box<double>> items{{0, 0, 1, 1}};
    std::vector<std::uint32_t> ids;
    EXPECT_EQ(get_error_message([&] { tree.query_on_globe(area, ids, globe::exact_boxes{items}); }),
              "exact_boxes must have an entry for each id, got 1 entries and id 5");
    tree.insert({0, 0, 200, 1}, 6);
    EXPECT_TRUE(get_error_message([&] { tree.query_on_globe(area, ids); }).ends_with("got (0, 0, 200, 1) for id 6"));
    EXPECT_TRUE(ids.empty());
}

/// A scale that is a power of two changes no comparison, so the unscaled tree is the oracle.
TEST(box_tree_distances, neither_overflow_nor_underflow) {
    for (const double scale : {0x1p-1000, 0x1p-530, 0x1p-465, 0x1p465, 0x1p512, 0x1p1015}) {
        support::random_source random(2);
        box_tree<double> tree({.capacity = 8}), scaled_tree({.capacity = 8});
        for (std::uint32_t id = 0; id < 200; ++id) {
            const box<double> b = to_double(make_test_box<float>(random));
            tree.insert(b, id);
            scaled_tree.insert({b.x0 * scale, b.y0 * scale, b.x1 * scale, b.y1 * scale}, id);
        }
        for (int round = 0; round < 30; ++round) {
            const point<double> target{random.below(8) * 2.5, random.below(8) * 2.5};
            const double radius = std::array{0.0, 1.0, 2.5, infinity}[round % 4];
            const circle<double> scaled_area{{target.x * scale, target.y * scale}, radius * scale};
            std::vector<std::uint32_t> expected, found;
            tree.nearest(target, 1 + round % 3 * 9, expected, radius);
            scaled_tree.nearest(scaled_area.center, 1 + round % 3 * 9, found, scaled_area.radius);
            EXPECT_EQ(found, expected) << scale;
            tree.query(circle<double>{target, radius}, expected);
            scaled_tree.query(scaled_area, found);
            EXPECT_EQ(to_sorted(found), to_sorted(expected)) << scale;
            EXPECT_EQ(scaled_tree.measure(scaled_area).found, tree.measure(circle<double>{target, radius}).found);
        }
    }
}

TEST(box_tree_distances, orders_many_equal_and_unevenly_distributed_distances) {
    support::random_source random(3);
    box_tree<double> tree;
    std::vector<neighbor> all_neighbors;
    for (std::uint32_t index = 0; index < 3000; ++index) {
        const double x = std::array{0.0, 1.0, random.log_uniform(1e-30, 1e30), random.uniform(5, 6)}[random.below(4)];
        const box<double> bounds{x, 1, x, 1};
        const std::uint32_t id = index * 7 % 3001;
        tree.insert(bounds, id);
        all_neighbors.push_back({id, squared_distance(point<double>{-1e-20, 1}, bounds)});
    }
    std::ranges::sort(all_neighbors, {}, [](const neighbor& n) { return std::pair(n.squared_distance, n.id); });
    for (const std::size_t k : {1, 2, 20, 128, 129, 900, 1500, 2200, 3000}) {
        std::vector<neighbor> found;
        tree.nearest(point<double>{-1e-20, 1}, k, found);
        EXPECT_TRUE(std::ranges::equal(found, std::span(all_neighbors).first(k))) << k;
    }
}

}  // namespace quadscope::box_metric_test
