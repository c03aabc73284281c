#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <complex>
#include <support/pointer_quadtree.hpp>
#include <support/scan.hpp>

#include "protocol/frames/points_frame.hpp"
#include "scenes/points/point_generator.hpp"
#include "scenes/registry.hpp"
#include "support/scene_state.hpp"

namespace points_scene_test {

using namespace quadscope;
using scenes::json;
using scenes::points::distribution;
using scenes::points::point_generator;

constexpr box<double> world{0, 0, 1, 1};

std::shared_ptr<const scenes::scene_state> compute_state_at(std::uint64_t tick, const json& changes) {
    const auto& descriptor = scenes::find_scene("points");
    const auto scene = descriptor.make({});
    scene->configure(descriptor.parameters.apply_changes(descriptor.parameters.get_defaults(), changes, {}));
    scene->advance(tick);
    return scene->compute();
}

support::point_set<float> generate_positions(const scenes::points::point_generator_options& spec, double seconds,
                                             unsigned threads = 1) {
    point_generator points(threads);
    points.resize(spec);
    points.move_to(seconds);
    return {{points.get_xs().begin(), points.get_xs().end()}, {points.get_ys().begin(), points.get_ys().end()}};
}

protocol::points_frame build_frame_for(const scenes::scene_state& state, const scenes::viewport& requested,
                                       unsigned lod_level = 0) {
    return protocol::decode_points(state.encode_frame(scenes::make_view_key(requested, world, lod_level), {}));
}

TEST(point_generator_motion, is_the_same_on_every_simd_target_and_thread_count) {
    const auto expected = generate_positions({400'003, distribution::swarms, 7}, 1234.5, 2);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        const auto actual = generate_positions({400'003, distribution::swarms, 7}, 1234.5);
        EXPECT_TRUE(actual.xs == expected.xs && actual.ys == expected.ys) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST(point_generator_motion, stays_within_the_coordinate_bounds) {
    for (const double seconds : {0.0, 6.2, 100.0, 1e7}) {
        const auto points = generate_positions({20'000, distribution::swarms, 1}, seconds);
        EXPECT_EQ(support::scan(points, box<double>{0.001, 0.001, 0.999, 0.999}).size(), points.size());
    }
}

TEST(point_generator_motion, generates_two_rotating_swarms_and_linear_points) {
    constexpr double t = 0.5;
    const auto start = generate_positions({10'000, distribution::swarms, 1}, 0);
    const auto later = generate_positions({10'000, distribution::swarms, 1}, t);
    using complex = std::complex<double>;
    const auto centre = [](std::size_t swarm, double at) {
        return swarm == 0 ? complex(0.5 + 0.28 * std::cos(0.5 * at), 0.5 + 0.28 * std::sin(0.7 * at))
                          : complex(0.5 + 0.3 * std::cos(0.37 * at + 2), 0.5 + 0.3 * std::sin(0.45 * at + 1));
    };
    double squares = 0, max_speed = 0;
    for (std::size_t id = 0; id < 6000; ++id) {
        const auto offset = complex(start.xs[id], start.ys[id]) - centre(id / 3000, 0);
        squares += std::norm(offset);
        if (std::abs(offset) > 0.15) continue;
        const auto expected = centre(id / 3000, t) + offset * std::polar(1.0, id < 3000 ? 0.6 * t : -0.45 * t);
        ASSERT_LT(std::abs(complex(later.xs[id], later.ys[id]) - expected), 1e-6) << id;
    }
    for (std::size_t id = 6000; id < 10'000; ++id)
        max_speed = std::max(max_speed, std::abs(later.xs[id] - start.xs[id]) / t);
    EXPECT_NEAR(std::sqrt(squares / 12'000), 0.065, 0.002);
    EXPECT_NEAR(max_speed, 0.025, 0.0001);
}

TEST(point_generator_motion, does_not_depend_on_earlier_counts_and_seeds) {
    point_generator points(1);
    for (const auto& spec : std::vector<scenes::points::point_generator_options>{{500, distribution::uniform, 0},
                                                                                 {90, distribution::swarms, 0},
                                                                                 {700, distribution::swarms, 0},
                                                                                 {700, distribution::swarms, 2}}) {
        points.resize(spec);
        points.move_to(3);
        EXPECT_TRUE(std::ranges::equal(points.get_xs(), generate_positions(spec, 3).xs));
    }
}

TEST(points_frame_builder, encodes_the_same_leaves_as_the_reference_tree) {
    const auto points = generate_positions({800, distribution::swarms, 1}, 2);
    const auto frame = build_frame_for(*compute_state_at(120, {{"count", 800}}), {1000, 1000});
    const auto& [x0, y0, x1, y1] = frame.query_numbers;
    auto cells = frame.cells;
    std::erase_if(cells, [](const auto& actual) { return actual.split; });
    const auto leaves = support::pointer_quadtree<float>(points, {0, 0, 1, 1}, 4, 7).leaves();
    ASSERT_EQ(cells.size(), leaves.size());
    for (std::size_t index = 0; index < cells.size(); ++index) {
        const auto& leaf = leaves[index];
        const auto tiles_per_side = static_cast<float>(1 << leaf.depth);
        EXPECT_EQ(cells[index].tile,
                  (protocol::tile_id{leaf.depth, static_cast<std::uint64_t>(leaf.bounds.x0 * tiles_per_side),
                                     static_cast<std::uint64_t>(leaf.bounds.y0 * tiles_per_side)}));
        EXPECT_EQ(cells[index].occupied, !leaf.ids.empty());
        EXPECT_EQ(cells[index].touched, touches(box<double>{x0, y0, x1, y1}, to_double(leaf.bounds)));
    }
}

TEST(points_frame_builder, assigns_each_point_to_the_correct_layer) {
    for (const char* index : {"quadtree", "grid", "scan"}) {
        for (const char* distribution_type : {"swarms", "stacked"}) {
            const auto state =
                compute_state_at(50, {{"count", 3000}, {"index", index}, {"distribution", distribution_type}});
            for (const queries::query_shape& shape :
                 std::vector<queries::query_shape>{box<double>{0.5, 0.25, 0.8, 0.75}, circle<double>{{0.7, 0.6}, 0.1},
                                                   queries::nearest_query{{0.7, 0.6}, 25}}) {
                const auto frame = build_frame_for(*state, {900, 900, std::nullopt, shape});
                EXPECT_EQ(frame.found, state->get_queryable()->run_query(shape, 3000).ids.size());
                EXPECT_EQ(frame.layers[2].size(), frame.found);
                EXPECT_EQ(frame.layers[1].size(), frame.checked - frame.found);
                EXPECT_EQ(frame.layers[0].size(), 3000 - frame.checked);
            }
        }
    }
}

TEST(points_frame_builder, puts_each_point_in_view_within_half_a_pixel_at_any_zoom) {
    const auto points = generate_positions({20'000, distribution::swarms, 1}, 0);
    const auto state = compute_state_at(0, {{"count", 20'000}, {"query", false}});
    support::random_source random(3);
    for (std::uint32_t round = 0; round < 40; ++round) {
        const double half = std::pow(10, random.uniform(-7, -1));
        const auto center = to_double(points[round * 400]);
        const box<double> view{center.x - 1.6 * half, center.y - half, center.x + 1.6 * half, center.y + half};
        const auto frame = build_frame_for(*state, {1440, 900, view});
        const auto grid = frame.area.to_level(frame.point_level);
        const double step = std::ldexp(1.0, -static_cast<int>(frame.point_level));
        EXPECT_LE(std::hypot(step / 2, step / 2), half / 900);
        for (const auto id : support::scan(points, view)) {
            const auto column = static_cast<std::uint64_t>(points.xs[id] / step) - grid.x;
            const auto row = static_cast<std::uint64_t>(points.ys[id] / step) - grid.y;
            ASSERT_TRUE(column < grid.columns && row < grid.rows);
            ASSERT_TRUE(std::ranges::binary_search(frame.layers[0], protocol::to_point_code(column, row)));
        }
    }
}

TEST(points_frame_builder, encodes_density_above_the_point_limit_for_every_index) {
    const auto points = generate_positions({60'000, distribution::swarms, 1}, 0);
    for (const char* index : {"quadtree", "grid", "scan"}) {
        const auto frame =
            build_frame_for(*compute_state_at(0, {{"count", 60'000}, {"index", index}}), {1170, 1170}, 1);
        ASSERT_TRUE(frame.density);
        ASSERT_EQ(frame.density->level, 7);
        std::vector<int> counts(128 * 128);
        for (std::size_t id = 0; id < points.size(); ++id) {
            ++counts[static_cast<int>(points.ys[id] * 128) * 128 + static_cast<int>(points.xs[id] * 128)];
        }
        for (std::size_t tile = 0; tile < counts.size(); ++tile) {
            const double shade = std::round(1 + 2 * std::log2(counts[tile] / double{frame.density->least}));
            ASSERT_EQ(frame.density->values[tile], counts[tile] == 0 ? 0 : std::clamp(shade, 1.0, 15.0));
        }
    }
}

TEST(points_frame_builder, bounds_the_frame_size_by_the_viewport) {
    const auto measure_frame_bytes = [](const json& params, const scenes::viewport& requested) {
        return sizeof(protocol::frame_header) +
               compute_state_at(90, params)->encode_frame(scenes::make_view_key(requested, world, 0), {}).size();
    };
    EXPECT_LE(measure_frame_bytes({{"count", 260}}, {2880, 2880}), 800);
    EXPECT_LE(measure_frame_bytes({{"count", 10'000}}, {2880, 2880}), 18'000);
    const json dense_params{{"count", 300'000}, {"capacity", 1}, {"max_depth", 16}};
    EXPECT_LE(measure_frame_bytes(dense_params, {2880, 2880, std::nullopt, world}), 48'000);
}

TEST(points_frame_builder, is_valid_for_any_view) {
    const auto state = compute_state_at(0, {{"count", 30'000}});
    for (const auto& view : std::vector<box<double>>{{-1.7e308, -1.7e308, 1.7e308, 1.7e308},
                                                     {0, 0, 5e-324, 5e-324},
                                                     {5, 5, 6, 6},
                                                     {0.03, 0.5, 0.999, 0.5000001},
                                                     {0.2, 0.2, 0.9, 0.9}}) {
        for (const unsigned pixels : {1U, 16'384U}) {
            for (const unsigned lod_level : {0U, scenes::max_lod_level}) {
                const auto frame = build_frame_for(*state, {pixels, pixels, view}, lod_level);
                const auto grid = frame.area.to_level(frame.point_level);
                EXPECT_LE(std::max(grid.columns, grid.rows), 65'536);
            }
        }
    }
}

TEST(points_snapshot, serializes_a_leaf_count_without_an_exponent) {
    const auto members =
        support::serialize_snapshot(*compute_state_at(0, {{"count", 100'000}, {"index", "scan"}, {"query", false}}));
    EXPECT_EQ(members.substr(members.rfind(R"("leaves")")), R"("leaves":[[0,0,1,1,0,100000]]})");
}

TEST(view_keys, are_equal_for_viewports_that_contain_the_world) {
    EXPECT_EQ(scenes::make_view_key({1170, 2532}, world, 0),
              scenes::make_view_key({1440, 900, box<double>{-0.3, 0, 1.3, 1}}, world, 0));
    EXPECT_TRUE(scenes::make_view_key({390, 844}, world, 0).is_common());
    EXPECT_FALSE(scenes::make_view_key({390, 844, box<double>{0, 0, 0.5, 0.5}}, world, 0).is_common());
}

}  // namespace points_scene_test
