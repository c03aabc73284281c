#include <gtest/gtest.h>

#include <set>

#include "protocol/frames/boxes_frame.hpp"
#include "scenes/boxes/box_generator.hpp"
#include "scenes/registry.hpp"

namespace boxes_scene_test {

using namespace quadscope;
using scenes::boxes::box_generator;

protocol::boxes_frame build_first_frame(const scenes::json& changes, const scenes::viewport& requested) {
    const auto& descriptor = scenes::find_scene("boxes");
    const auto scene = descriptor.make({});
    scene->configure(descriptor.parameters.apply_changes(descriptor.parameters.get_defaults(), changes, {}));
    const auto state = scene->compute();
    return protocol::decode_boxes(state->encode_frame(scenes::make_view_key(requested, state->summary.world, 0), {}));
}

TEST(box_generator_motion, preserves_sizes_speed_limit_and_world_bounds) {
    const scenes::boxes::box_generator_options options{2500, 1, 0.02, 0.5};
    box_generator before(options), after(options);
    before.move_to(1000);
    after.move_to(1000 + 1.0 / 60);
    ASSERT_EQ(before.get_side(), 500);
    float max_speed = 0;
    for (std::uint32_t id = 0; id < options.count; ++id) {
        EXPECT_TRUE(contains(box<float>{0, 0, 500, 500}, after[id]));
        EXPECT_NEAR(after[id].x1 - after[id].x0, id < 50 ? 200 : 10, 1e-3);
        EXPECT_EQ(before[id] == after[id], id < 1250);
        max_speed = std::max(max_speed, std::abs(after[id].x0 - before[id].x0));
    }
    EXPECT_NEAR(max_speed, 1, 0.01);
}

TEST(boxes_frame_builder, clips_each_visible_box_and_assigns_its_layer) {
    const box_generator boxes({900, 1, 0.002, 1});
    const auto frame =
        build_first_frame({{"count", 900}, {"large_share", 0.002}}, {800, 500, box<double>{20, 60, 160, 130}});
    const auto grid = frame.plane.area.to_level(frame.plane.point_level);
    const double scale = std::ldexp(1 / frame.side, static_cast<int>(grid.tile_level));
    const box<double> window{0, 0, static_cast<double>(grid.columns), static_cast<double>(grid.rows)};
    using encoded_box = std::array<std::size_t, 4>;
    std::multiset<encoded_box> expected, actual;
    for (std::uint32_t id = 0; id < 900; ++id) {
        const auto b = to_double(boxes[id]);
        const box<double> squares{b.x0 * scale - grid.x, b.y0 * scale - grid.y, b.x1 * scale - grid.x,
                                  b.y1 * scale - grid.y};
        if (!touches(window, squares)) continue;
        std::size_t layer = touches(box<double>{100, 100, 200, 200}, b) ? protocol::found_boxes : 0;
        for (std::uint32_t other = 0; other < 900; ++other) {
            if (other != id && touches(b, boxes[other])) layer |= protocol::colliding_boxes;
        }
        const auto clamp_to_grid = [](double position, double end) {
            return static_cast<std::uint32_t>(std::clamp(position, 0.0, end - 1));
        };
        const auto column = clamp_to_grid(squares.x0, window.x1), row = clamp_to_grid(squares.y0, window.y1);
        expected.insert({layer, protocol::to_point_code(column, row), clamp_to_grid(squares.x1, window.x1) - column,
                         clamp_to_grid(squares.y1, window.y1) - row});
    }
    for (std::size_t layer = 0; layer < frame.layers.size(); ++layer) {
        const auto& [corners, widths, heights] = frame.layers[layer];
        for (std::size_t index = 0; index < corners.size(); ++index)
            actual.insert({layer, corners[index], widths[index], heights[index]});
    }
    EXPECT_GT(expected.size(), 100);
    EXPECT_EQ(actual, expected);
}

TEST(boxes_frame_builder, encodes_density_and_hits_above_the_box_limit) {
    for (const auto view : {std::optional<box<double>>(), std::optional(box<double>{100, 100, 1500, 1500})}) {
        const auto frame = build_first_frame({{"count", 30'000}}, {1170, 1170, view});
        ASSERT_TRUE(frame.plane.density);
        EXPECT_GT(std::ranges::count_if(frame.plane.density->values, std::identity()), 10'000);
        EXPECT_EQ(frame.layers[0].corners.size() + frame.layers[1].corners.size(), 0);
        EXPECT_EQ(frame.layers[2].corners.size() + frame.layers[3].corners.size(), frame.plane.found);
    }
}

}  // namespace boxes_scene_test
