#include "scenes/data/data_scene.hpp"

#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "io/export/csv_id.hpp"
#include "scenes/memory_estimate.hpp"
#include "support/datasets.hpp"

namespace data_scene_test {

using namespace quadscope;
using namespace scenes;
using data::data_scene;
using queries::metric_type;
using support::make_dataset;
using box2d = box<double>;
using state_ptr = std::shared_ptr<const scene_state>;
using items = std::vector<std::uint32_t>;

constexpr double max_double = std::numeric_limits<double>::max();
constexpr std::size_t no_limit = 1'000'000;

struct random_generator {
    std::mt19937_64 engine;

    double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(engine); }
    int below(int count) { return static_cast<int>(engine() % static_cast<unsigned>(count)); }
    /// Returns a double of either sign and any exponent. One in four is near the minimum or maximum magnitude.
    double generate_any_double() {
        const int exponent = below(4) > 0 ? below(2098) - 1074 : std::array{-1074, -1022, 1022, 1023}[below(4)];
        return std::ldexp(uniform(1, 2), exponent) * (below(2) == 0 ? 1 : -1);
    }
};

void configure(scene& test_scene, int capacity, int max_depth) {
    test_scene.configure({{"capacity", capacity}, {"max_depth", max_depth}, {"query", true}, {"speed", 1}});
}

state_ptr make_state(const std::vector<box2d>& item_bounds, bool has_boxes, bool is_geographic, int capacity = 2,
                     int max_depth = 32) {
    data_scene test_scene({});
    configure(test_scene, capacity, max_depth);
    support::replace_items(test_scene, make_dataset(item_bounds, has_boxes), is_geographic);
    return test_scene.compute();
}

items sort_ids(items list) {
    std::ranges::sort(list);
    return list;
}

/// Whether two closed ranges intersect. A range whose start exceeds its end crosses the antimeridian.
bool ranges_intersect(double a0, double a1, double b0, double b1) {
    const auto is_in_range = [](double from, double to, double x) {
        return from <= to ? from <= x && x <= to : from <= x || x <= to;
    };
    return is_in_range(a0, a1, b0) || is_in_range(b0, b1, a0);
}

bool boxes_intersect(const box2d& a, const box2d& b) {
    return ranges_intersect(a.x0, a.x1, b.x0, b.x1) && ranges_intersect(a.y0, a.y1, b.y0, b.y1);
}

void expect_hits(const scene_state& state, const query_shape& shape, const items& expected) {
    const auto answer = state.get_queryable()->run_query(shape, no_limit);
    EXPECT_EQ(sort_ids(answer.ids), expected);
    EXPECT_EQ(answer.found, expected.size());
    EXPECT_EQ(state.get_queryable()->run_query(shape, 3).ids.size(), std::min<std::size_t>(3, expected.size()));
}

void expect_queries_match_scan(const scene_state& state, const std::vector<box2d>& item_bounds, const box2d& query_box,
                               const point<double>& target, std::size_t k) {
    const queries::distance_metric from(state.summary.is_geographic ? metric_type::haversine : metric_type::euclidean,
                                        target);
    items in_box;
    std::vector<std::pair<queries::comparable_distance, std::uint32_t>> ranked;
    for (std::uint32_t item = 0; item < item_bounds.size(); ++item) {
        if (boxes_intersect(query_box, item_bounds[item])) in_box.push_back(item);
        ranked.emplace_back(from.measure_distance(item_bounds[item]), item);
    }
    expect_hits(state, query_box, in_box);

    std::ranges::sort(ranked);
    const auto nearest = state.get_queryable()->run_query(nearest_query{target, k}, no_limit);
    ASSERT_EQ(nearest.ids.size(), std::min(k, item_bounds.size()));
    for (std::size_t rank = 0; rank < nearest.ids.size(); ++rank) EXPECT_EQ(nearest.ids[rank], ranked[rank].second);

    for (std::size_t rank = 0; rank < nearest.ids.size(); ++rank) {
        if (std::isinf(nearest.distances[rank])) continue;
        const auto hits =
            state.get_queryable()->run_query(circle<double>{target, nearest.distances[rank]}, no_limit).ids;
        EXPECT_TRUE(std::ranges::contains(hits, nearest.ids[rank])) << nearest.distances[rank];
    }

    // The circle's boundary passes through an item.
    const double radius = std::min(nearest.distances.back(), max_double);
    items in_circle;
    for (const auto& [distance, item] : ranked) {
        if (distance <= from.to_comparable(radius)) in_circle.push_back(item);
    }
    expect_hits(state, circle<double>{target, radius}, sort_ids(in_circle));
}

void expect_pairs_match_scan(const scene_state& state, const std::vector<box2d>& item_bounds) {
    auto [found, found_count] = state.get_queryable()->list_pairs(no_limit);
    decltype(found) expected;
    for (std::uint32_t first = 0; first < item_bounds.size(); ++first) {
        for (auto second = first + 1; second < item_bounds.size(); ++second) {
            if (boxes_intersect(item_bounds[first], item_bounds[second])) expected.emplace_back(first, second);
        }
    }
    std::ranges::sort(found);
    EXPECT_EQ(found, expected);
    EXPECT_EQ(found_count, expected.size());
}

void expect_valid_world_and_frames(const scene_state& state, const std::vector<box2d>& item_bounds, const box2d& view) {
    const auto world = state.summary.world;
    ASSERT_TRUE(contains(box2d{-max_double, -max_double, max_double, max_double}, world));
    EXPECT_GT(world.x1 / 2 - world.x0 / 2, 0);
    EXPECT_EQ(world.x1 / 2 - world.x0 / 2, world.y1 / 2 - world.y0 / 2);
    std::size_t expected_count = 0, encoded_count = 0;
    for (const auto& bounds : item_bounds) {
        EXPECT_TRUE(contains(world, bounds));
        expected_count += globe::crosses_antimeridian(bounds) ? 2 : 1;
    }
    const auto frame = protocol::decode_data(state.encode_frame(make_view_key({800, 600}, world, 0), {}));
    for (const auto& layer : frame.get_plane().layers) encoded_count += layer.size();
    if (const auto* boxes = std::get_if<protocol::boxes_frame>(&frame.items)) {
        for (const auto& layer : boxes->layers) encoded_count += layer.corners.size();
    }
    EXPECT_EQ(encoded_count, expected_count);
    if (view.x0 >= view.x1 || view.y0 >= view.y1) return;
    EXPECT_EQ(protocol::decode_data(state.encode_frame(make_view_key({800, 600, view, view}, world, 0), {}))
                  .get_plane()
                  .found,
              state.get_queryable()->run_query(view, 0).found);
}

box2d make_box(const point<double>& a, const point<double>& b) {
    return hull(box2d{a.x, a.y, a.x, a.y}, box2d{b.x, b.y, b.x, b.y});
}

TEST(data_scene_cartesian, matches_a_scan_for_doubles_of_every_magnitude_sign_and_spread) {
    for (unsigned seed = 0; seed < 240 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        random_generator random{std::mt19937_64(seed)};
        const point<double> center{seed % 3 == 0 ? 0 : random.generate_any_double(),
                                   seed % 5 == 0 ? 0 : random.generate_any_double()};
        const double spread = seed % 7 < 3 ? center.x * std::ldexp(1, -random.below(60)) : random.generate_any_double();
        const auto coordinate = [&](double origin_value) {
            if (seed % 11 < 2) return random.generate_any_double();
            const double offset = seed % 13 < 4 ? (random.below(9) - 4) / 4.0 : random.uniform(-1, 1);
            return std::clamp(origin_value + offset * spread, -max_double, max_double);
        };
        const auto generate_point = [&] { return point<double>{coordinate(center.x), coordinate(center.y)}; };
        const bool has_boxes = seed % 2 == 1;
        std::vector<box2d> item_bounds(seed % 17 == 0 ? 1 : 2 + random.below(70));
        for (auto& bounds : item_bounds) {
            const auto at = generate_point();
            bounds = make_box(at, has_boxes && random.below(3) == 0 ? generate_point() : at);
        }
        const auto state = make_state(item_bounds, has_boxes, false, 1 + random.below(6), random.below(33));
        for (int query = 0; query < 5; ++query) {
            const auto target = query == 0 ? point<double>{random.generate_any_double(), random.generate_any_double()}
                                           : generate_point();
            expect_queries_match_scan(*state, item_bounds, make_box(target, generate_point()), target,
                                      1 + random.below(40));
        }
        if (has_boxes) expect_pairs_match_scan(*state, item_bounds);
        expect_valid_world_and_frames(*state, item_bounds,
                                      make_box(generate_point(), {random.generate_any_double(), coordinate(0)}));
    }
}

TEST(data_scene_cartesian, measures_distances_whose_squares_overflow_or_underflow) {
    random_generator random;
    for (int round = 0; round < 2000; ++round) {
        const point<double> from{random.generate_any_double(), random.generate_any_double()};
        const point<double> to{random.below(2) == 0 ? from.x / 3 : random.generate_any_double(), from.y / 2};
        const queries::distance_metric distance_function(metric_type::euclidean, from);
        EXPECT_DOUBLE_EQ(distance_function.to_distance(distance_function.measure_distance(make_box(to, to))),
                         std::hypot(from.x - to.x, from.y - to.y));
    }
}

point<double> generate_geographic_point(random_generator& random) {
    const auto generate_near_limit = [&](double end) {
        const double inside = random.below(5) == 0 ? 0 : std::ldexp(random.uniform(0, 8), -random.below(20));
        return random.below(2) == 0 ? random.uniform(-end, end) : (end - inside) * (random.below(2) == 0 ? 1 : -1);
    };
    return {generate_near_limit(180), generate_near_limit(90)};
}

/// Half of them cross ±180.
box2d generate_geographic_box(random_generator& random) {
    const auto a = generate_geographic_point(random), b = generate_geographic_point(random);
    return {a.x, std::min(a.y, b.y), b.x, std::max(a.y, b.y)};
}

TEST(data_scene_geographic, lists_and_flags_pairs_beyond_those_that_it_stores) {
    random_generator random;
    std::vector<box2d> boxes(300);
    for (auto& bounds : boxes) {
        bounds = generate_geographic_box(random);
        bounds.y0 /= 2;
        bounds.y1 /= 2;
    }
    // The tree holds the first of these at full width, so it pairs it with the second.
    boxes.insert(boxes.end(), {{170, 80, -170, 81}, {0, 80, 1, 81}, {20, 70, 30, 71}, {25, 70, 35, 71}});
    const auto state = make_state(boxes, true, true);
    expect_pairs_match_scan(*state, boxes);

    const auto [pairs, found] = state->get_queryable()->list_pairs(no_limit);
    const std::size_t stored_count = get_max_stored_pairs(boxes.size());
    ASSERT_GT(found, 2 * stored_count);
    EXPECT_EQ(state->get_statistics()["pairs"], found);
    for (const std::size_t limit : {0UZ, 1UZ, stored_count, stored_count + 1, found - 1, found}) {
        const auto limited = state->get_queryable()->list_pairs(limit);
        EXPECT_EQ(limited.found, found);
        EXPECT_TRUE(std::ranges::equal(limited.pairs, std::span(pairs).first(limit))) << "limit " << limit;
    }

    box_tree<double> tree;
    for (std::uint32_t id = 0; id < boxes.size(); ++id) tree.insert(globe::get_unwrapped_bounds(boxes[id]), id);
    scenes::boxes::pair_summary summary;
    summary.search_tree(tree, boxes);
    std::vector<bool> expected_flags(boxes.size());
    for (const auto& [first, second] : pairs) expected_flags[first] = expected_flags[second] = true;
    for (std::uint32_t id = 0; id < boxes.size(); ++id) EXPECT_EQ(summary.is_colliding(id), expected_flags[id]) << id;
}

/// Uses the chord length, so that it is independent of the haversine formula.
double compute_distance_metres(const point<double>& a, const point<double>& b) {
    const auto to_unit_vector = [](const point<double>& at) {
        const double lon = at.x * std::numbers::pi / 180, lat = at.y * std::numbers::pi / 180;
        return std::array{std::cos(lat) * std::cos(lon), std::cos(lat) * std::sin(lon), std::sin(lat)};
    };
    const auto u = to_unit_vector(a), v = to_unit_vector(b);
    return 2 * 6'371'008.8 *
           std::atan2(std::hypot(u[0] - v[0], u[1] - v[1], u[2] - v[2]),
                      std::hypot(u[0] + v[0], u[1] + v[1], u[2] + v[2]));
}

TEST(data_scene_geographic, measures_metres_to_the_nearest_point_of_a_box) {
    random_generator random;
    for (int round = 0; round < 300; ++round) {
        const auto from = generate_geographic_point(random), to = generate_geographic_point(random);
        const queries::distance_metric distance_function(metric_type::haversine, from);
        const double metres = compute_distance_metres(from, to);
        EXPECT_NEAR(distance_function.to_distance(distance_function.measure_distance(make_box(to, to))), metres,
                    metres > 19e6 ? 0.3 : 1e-6);

        const auto b = generate_geographic_box(random);
        double min_distance = max_double;
        for (int step = 0; step <= 400; ++step) {
            const double latitude = std::lerp(b.y0, b.y1, step / 400.0);
            for (const double longitude : {b.x0, b.x1, from.x}) {
                if (!ranges_intersect(b.x0, b.x1, longitude, longitude)) continue;
                min_distance = std::min(min_distance, compute_distance_metres(from, {longitude, latitude}));
            }
        }
        const double measured = distance_function.to_distance(distance_function.measure_distance(b)),
                     half_step = (b.y1 - b.y0) / 800 * 111'200;
        EXPECT_LE(measured, min_distance + 0.3);
        EXPECT_GE(measured, min_distance - half_step - 0.3);
    }
}

TEST(data_scene_geographic, matches_a_scan_across_the_antimeridian_and_at_the_poles) {
    for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        random_generator random{std::mt19937_64(seed)};
        const bool has_boxes = seed % 2 == 1;
        std::vector<box2d> item_bounds(1 + random.below(150));
        for (auto& bounds : item_bounds) {
            const auto at = generate_geographic_point(random);
            bounds = make_box(at, at);
            if (has_boxes) bounds = {at.x, at.y, std::min(at.x + 3, 180.0), std::min(at.y + 2, 90.0)};
            if (seed % 4 == 1 && random.below(8) == 0) bounds = generate_geographic_box(random);
        }
        const auto state = make_state(item_bounds, has_boxes, true, 1 + random.below(6), random.below(33));
        for (int query = 0; query < 8; ++query) {
            expect_queries_match_scan(*state, item_bounds, generate_geographic_box(random),
                                      generate_geographic_point(random), 1 + random.below(150));
        }
        if (has_boxes) expect_pairs_match_scan(*state, item_bounds);
        expect_valid_world_and_frames(*state, item_bounds, generate_geographic_box(random));
    }
}

TEST(data_scene_geographic, uses_the_tree_across_the_antimeridian_and_at_a_pole) {
    random_generator random;
    std::vector<box2d> item_bounds(5000);
    for (auto& bounds : item_bounds) {
        const point<double> at{random.uniform(-180, 180), random.uniform(-90, 90)};
        bounds = make_box(at, at);
    }
    const auto state = make_state(item_bounds, false, true);
    for (const query_shape& shape : std::vector<query_shape>{circle<double>{{180, 0}, 1e6},
                                                             circle<double>{{0, 90}, 2e5}, box2d{170, 0, -170, 20}}) {
        const auto answer = state->get_queryable()->run_query(shape, no_limit);
        EXPECT_GT(answer.found, 10);
        EXPECT_LT(answer.checked, 200);
    }
}

TEST(data_scene_geographic, wraps_a_query_box_by_any_multiple_of_360_degrees) {
    random_generator random;
    std::vector<box2d> points(300);
    for (auto& item : points) {
        const point<double> position{random.uniform(-180, 180), 0};
        item = make_box(position, position);
    }
    const auto state = make_state(points, false, true);
    for (int round = 0; round < 200; ++round) {
        const double west = random.uniform(-1000, 1000), width = random.uniform(0, 400);
        items expected;
        for (std::uint32_t item = 0; item < points.size(); ++item) {
            if (std::fmod(points[item].x0 - west + 1440, 360) <= width) expected.push_back(item);
        }
        expect_hits(*state, box2d{west, -1, west + width, 1}, expected);
    }
    EXPECT_EQ(state->get_queryable()->run_query(box2d{-max_double, -1, max_double, 1}, 0).found, points.size());
}

TEST(data_scene_updates, seldom_change_the_world_while_a_compact_group_moves) {
    data_scene live({});
    configure(live, 3, 10);
    box2d world{};
    int change_count = 0;
    for (int step = 0; step < 1000; ++step) {
        const double x = 10.0 * step;
        live.update_items(make_dataset({{x, 0, x, 0}, {x + 1, 1, x + 1, 1}}, false));
        const auto current = live.compute()->summary.world;
        change_count += std::exchange(world, current) != current ? 1 : 0;
    }
    EXPECT_LT(change_count, 40);
}

TEST(data_scene_updates, match_a_model_and_do_not_affect_earlier_states_or_forks) {
    for (const bool has_boxes : {false, true}) {
        random_generator random;
        data_scene live({});
        configure(live, 3, 10);
        using model = std::map<datasets::item_id, box2d>;
        const auto read = [](const scene_state& state) {
            model actual;
            const auto& queryable = *state.get_queryable();
            for_each_item(queryable.get_tree(), [&](std::uint32_t item, const box2d& at) {
                actual[datasets::to_item_id(queryable.get_item_id(item))] = at;
            });
            return actual;
        };
        model expected;
        for (int round = 0; round < 40; ++round) {
            const auto earlier = live.compute();
            const auto expected_earlier = expected;
            std::map<datasets::item_id, box2d> changes;
            for (int change = random.below(150); change > 0; --change) {
                const int number = random.below(400);
                const double x = random.uniform(-round, round * round), y = random.uniform(0, 9),
                             size = has_boxes ? 1 : 0;
                changes[random.below(2) == 0 ? datasets::item_id(number) : std::to_string(number)] = {x, y, x + size,
                                                                                                      y + size};
            }
            const auto ids = changes | std::views::keys | std::ranges::to<std::vector>();
            for (const auto& [id, bounds] : changes) expected[id] = bounds;
            if (round % 3 == 2) {
                for (const auto& id : ids) expected.erase(id);
                EXPECT_EQ(live.remove_items(ids), expected_earlier.size() - expected.size());
            } else {
                live.update_items(make_dataset({std::from_range, changes | std::views::values}, has_boxes, ids));
            }
            const auto copy = live.compute()->fork({}, /*is_for_watcher=*/false);
            configure(*copy, 3, 10);
            copy->get_item_editor()->update_items(make_dataset({{5, 5, 6, 6}}, true));
            EXPECT_EQ(read(*copy->compute()).at(0), (box2d{5, 5, 6, 6}));

            const auto now = live.compute();
            ASSERT_EQ(read(*now), expected);
            ASSERT_EQ(read(*earlier), expected_earlier);
            for (const auto& [id, bounds] : expected) EXPECT_TRUE(contains(now->summary.world, bounds));
            if (has_boxes && round % 8 == 7) expect_pairs_match_scan(*now, now->get_queryable()->copy_geometry().boxes);
        }
    }
}

TEST(cached_index_state, keeps_one_tree_across_ticks_queries_and_copies) {
    data_scene test_scene({});
    configure(test_scene, 4, 8);
    support::replace_items(test_scene, make_dataset({{1, 1, 1, 1}, {2, 3, 2, 3}}, false));
    const auto get_tree_address = [](const state_ptr& state) { return &state->get_queryable()->get_tree(); };
    const auto first = test_scene.compute();
    test_scene.advance(5);
    test_scene.set_query(box2d{0, 0, 1, 1});
    EXPECT_EQ(get_tree_address(test_scene.compute()), get_tree_address(first));
    const auto copy = first->fork({}, /*is_for_watcher=*/false);
    configure(*copy, 4, 8);
    EXPECT_EQ(get_tree_address(copy->compute()), get_tree_address(first));
    configure(test_scene, 1, 8);
    EXPECT_NE(get_tree_address(test_scene.compute()), get_tree_address(first));
}

TEST(exported_ids, are_escaped_only_where_a_spreadsheet_would_change_them) {
    const auto format_cell = [](const datasets::id_view& id) {
        std::string out;
        io::append_csv_id(out, id);
        return out;
    };
    for (const std::string id : {"=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "007", "0E8", "1.50", "3-4", "50%", "MAR1",
                                 "Sept 2", "2015-01-01T10:00", "true", "123456789012", "'a"}) {
        EXPECT_EQ(format_cell(id), "'" + id);
    }
    for (const std::string id : {"17", "0", "00M", "E01", "LAX", "May", "ak18384", "서울", "a=b", ""}) {
        EXPECT_EQ(format_cell(id), id);
    }
    EXPECT_EQ(format_cell("=A1;\"b\""), R"("'=A1;""b""")");
    EXPECT_EQ(format_cell(-5), "-5");
    EXPECT_EQ(format_cell(std::int64_t{1} << 53), "'9007199254740992");
}

}  // namespace data_scene_test
