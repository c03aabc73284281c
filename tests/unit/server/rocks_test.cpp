#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <fstream>
#include <numeric>
#include <set>

#include "protocol/frames/frame_header.hpp"
#include "protocol/frames/rocks_frame.hpp"
#include "scenes/noise/fbm.hpp"
#include "scenes/rocks/animation_state.hpp"
#include "scenes/rocks/rocks_scene.hpp"

namespace rocks_test {

using namespace quadscope;
using namespace quadscope::scenes;
using namespace quadscope::scenes::rocks;

using point3 = std::array<double, 3>;

point3 get_vertex(const vectors& shape, std::size_t index) {
    return {shape[0][index], shape[1][index], shape[2][index]};
}

point3 subtract(const point3& a, const point3& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

template <class Vector>
double dot(const point3& a, const Vector& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

double length(const point3& a) {
    return std::sqrt(dot(a, a));
}

/// The length of the result is twice the triangle's area.
point3 compute_face_normal(const vectors& shape, const std::array<std::uint16_t, 3>& corners) {
    const auto origin = get_vertex(shape, corners[0]);
    const auto u = subtract(get_vertex(shape, corners[1]), origin), v = subtract(get_vertex(shape, corners[2]), origin);
    return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

rock make_small_rock(const rock_parameters& parameters) {
    return make_rock(get_small_sphere(), plan_rock(parameters.seed, 0), parameters, true);
}

TEST(noise, has_zero_mean_and_unit_range_and_is_independent_of_chunking) {
    constexpr std::size_t count = 5003;
    column xs(count), ys(count), zs(count), whole(count), split(count);
    for (std::size_t index = 0; index < count; ++index) {
        xs[index] = static_cast<float>(index % 71) * 0.37F - 13;
        ys[index] = static_cast<float>(index % 73) * 0.41F - 15;
        zs[index] = static_cast<float>(index) * 0.003F;
    }
    for (const bool is_2d : {false, true}) {
        const auto fill = [&](std::uint32_t seed, column& values, std::size_t first, std::size_t size) {
            const noise::fbm field{.seed = seed, .octaves = 2};
            const auto part = [&](column& all) { return std::span(all).subspan(first, size); };
            if (is_2d) return noise::sample(field, part(xs), part(ys), part(values));
            noise::sample(field, part(xs), part(ys), part(zs), part(values));
        };
        fill(7, whole, 0, count);
        fill(7, split, 0, 1001);
        fill(7, split, 1001, count - 1001);
        EXPECT_EQ(whole, split);
        fill(8, split, 0, count);
        EXPECT_NE(whole, split);

        const auto [minimum, maximum] = std::ranges::minmax(whole);
        EXPECT_NEAR(minimum, -0.375, 0.125);
        EXPECT_NEAR(maximum, 0.375, 0.125);
        EXPECT_NEAR(std::accumulate(whole.begin(), whole.end(), 0.0) / count, 0, 0.01);
    }
}

TEST(rocks, icosphere_is_closed_with_20_n_squared_similar_triangles) {
    for (const auto& [sphere, parts] : {std::pair(&get_small_sphere(), 13U), std::pair(&get_large_sphere(), 24U)}) {
        ASSERT_EQ(sphere->triangles.size(), 20 * parts * parts);
        ASSERT_EQ(sphere->vertex_count, 10 * parts * parts + 2);
        std::set<std::pair<int, int>> edges;
        std::set<double> areas;
        for (const auto& corners : sphere->triangles) {
            for (std::size_t side = 0; side < 3; ++side) edges.emplace(corners[side], corners[(side + 1) % 3]);
            const auto corner = get_vertex(sphere->directions, corners[0]);
            ASSERT_NEAR(length(corner), 1, 1e-6);
            areas.insert(dot(compute_face_normal(sphere->directions, corners), corner));
        }
        ASSERT_EQ(edges.size(), 3 * sphere->triangles.size());
        for (const auto& [from, to] : edges) ASSERT_TRUE(edges.contains({to, from}));
        EXPECT_GT(*areas.begin(), *areas.rbegin() / 2);
    }
}

TEST(rocks, cut_projects_outside_vertices_onto_the_plane) {
    for (std::uint32_t seed = 0; seed < 4; ++seed) {
        const auto actual = make_small_rock({.seed = seed, .cuts = max_cuts});
        auto shape = actual.stage_shapes[1];
        for (const auto& [normal, extent_fraction] : plan_rock(seed, 0).cuts) {
            const auto before = shape;
            column cut_mask(shape[0].size());
            const float distance = extent_fraction * compute_extent(shape, normal);
            cut_shape(shape, cut_mask, {normal, distance});
            double farthest = 0;
            for (std::size_t index = 0; index < cut_mask.size(); ++index) {
                const double distance_before = dot(get_vertex(before, index), normal) - distance;
                const double distance_after = dot(get_vertex(shape, index), normal) - distance;
                const double moved = length(subtract(get_vertex(shape, index), get_vertex(before, index)));
                farthest = std::max(farthest, distance_before + distance);
                ASSERT_LE(distance_after, 1e-6);
                ASSERT_TRUE(distance_before < 0.05 || distance_after > -1e-6);
                ASSERT_TRUE(distance_before > -0.0501 || moved == 0);
                ASSERT_TRUE(std::abs(moved - 0.01) < 1e-6 || (cut_mask[index] == 1) == (moved > 0.01));
            }
            EXPECT_NEAR(distance / farthest, extent_fraction, 1e-6);
        }
        EXPECT_EQ(shape, actual.stage_shapes[2]) << "the bake makes these cuts and no others";
    }
}

TEST(rocks, plan_values_are_within_the_documented_ranges) {
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        const auto plan = plan_rock(seed, seed % 29);
        EXPECT_NEAR(plan.scale[1], 0.7, 0.15);
        EXPECT_EQ(plan.cuts[0].normal, (scenes::rocks::vector3{0, -1, 0}));
        EXPECT_EQ(plan.cuts[0].extent_fraction, 0.62F);
        for (const auto& planned : std::span(plan.cuts).subspan(1)) EXPECT_NEAR(planned.extent_fraction, 0.76, 0.1);
        EXPECT_NEAR(get_small_rock_count(seed), 18, 8);
    }
}

TEST(rocks, roughening_is_radial_and_attenuated_on_cut_faces) {
    const auto actual = make_small_rock({.cuts = 1, .noise = 1.5F});
    const auto &sphere = actual.stage_shapes[0], &squashed = actual.stage_shapes[1], &before = actual.stage_shapes[2];
    const auto seed = plan_rock(rock_parameters().seed, 0).noise_seed;
    column coarse(before[0].size()), fine(before[0].size());
    noise::sample({.seed = seed + 1, .frequency = 2.4F, .octaves = 4}, before[0], before[1], before[2], coarse);
    noise::sample({.seed = seed + 2, .frequency = 8, .octaves = 3}, before[0], before[1], before[2], fine);
    for (std::size_t index = 0; index < get_small_sphere().vertex_count; ++index) {
        const auto move = subtract(get_vertex(actual.shape, index), get_vertex(before, index));
        const double along = dot(move, get_vertex(sphere, index)),
                     full = 1.5 * (0.3 * coarse[index] + 0.09 * fine[index]);
        const double cut_displacement = length(subtract(get_vertex(before, index), get_vertex(squashed, index)));
        ASSERT_NEAR(std::abs(along), length(move), 1e-6);
        // Between these, it depends on whether one of the two cuts alone moved it by 0.01.
        if (cut_displacement > 0.005 && cut_displacement < 0.021) continue;
        ASSERT_NEAR(along, cut_displacement > 0.01 ? 0.4 * full : full, 1e-6);
    }
    const auto smooth = make_small_rock({.noise = 0});
    EXPECT_EQ(smooth.shape, smooth.stage_shapes[2]);
}

TEST(rocks, moss_is_zero_on_downward_faces) {
    for (std::uint32_t seed = 0; seed < 12; ++seed) {
        const auto actual = make_small_rock({.seed = seed, .cuts = seed % 9, .noise = max_noise, .moss = 1});
        EXPECT_EQ(std::ranges::max(actual.moss), 1);
        for (const auto& corners : get_small_sphere().triangles) {
            if (compute_face_normal(actual.shape, corners)[1] > 0) continue;
            for (const auto corner : corners) ASSERT_EQ(actual.moss[corner], 0);
        }
    }
    EXPECT_EQ(std::ranges::max(make_small_rock({.moss = 0.25F}).moss), 0.25F);
}

TEST(rocks, vertex_normals_are_area_weighted_face_normals) {
    const auto actual = make_small_rock({});
    std::vector<point3> sums(get_small_sphere().vertex_count);
    for (const auto& corners : get_small_sphere().triangles) {
        for (const auto corner : corners)
            sums[corner] = subtract(sums[corner], compute_face_normal(actual.shape, corners));
    }
    for (std::size_t index = 0; index < sums.size(); ++index) {
        ASSERT_NEAR(-dot(sums[index], get_vertex(actual.normals, index)) / length(sums[index]), 1, 1e-5);
    }
}

TEST(rocks, are_the_same_on_every_simd_target) {
    const auto expected = make_small_rock({});
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        const auto actual = make_small_rock({});
        EXPECT_TRUE(actual.shape == expected.shape && actual.normals == expected.normals &&
                    actual.colours == expected.colours && actual.radius == expected.radius)
            << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST(rocks, animation_morphs_through_five_stages_per_rock) {
    const auto get_state_at = [](double ticks) {
        const auto [large_rock, stage, morph] = compute_animation_state(ticks / ticks_per_second);
        return std::tuple(int{large_rock}, int{stage}, std::lround(100 * morph));
    };
    EXPECT_EQ(get_state_at(0), std::tuple(0, 0, 100));
    EXPECT_EQ(get_state_at(86.4 + 24), std::tuple(0, 1, 50));
    EXPECT_EQ(get_state_at(431), std::tuple(0, 4, 100));
    EXPECT_EQ(get_state_at(432), std::tuple(1, 0, 0));
    EXPECT_EQ(get_state_at(2 * 432 + 48), std::tuple(2, 0, 100));
    EXPECT_EQ(get_state_at(3 * 432), std::tuple(0, 0, 0));
}

TEST(rocks, scene_reuses_prepared_meshes) {
    const auto rocks = get_descriptor();
    const auto params = rocks.parameters.get_defaults();
    const auto prepared = rocks.make({}), actual = rocks.make({});
    prepared->configure(params);
    prepared->prepare();
    actual->configure(params);
    const auto export_meshes = [](scenes::scene& source) {
        return source.compute()->get_exportable()->export_file("rocks.bin", {}).bytes;
    };
    EXPECT_EQ(export_meshes(*actual), export_meshes(*prepared)) << "the same pointer";
}

TEST(rocks, golden_frame_decodes_to_its_json_encodes_to_its_bytes_and_is_rejected_at_any_other_length) {
    std::ifstream file(GOLDEN_DIR "/rocks/cycle.bin", std::ios::binary);
    const protocol::bytes message{std::istreambuf_iterator<char>(file), {}};
    const auto golden = json::parse(std::ifstream(GOLDEN_DIR "/rocks/cycle.json"));
    ASSERT_EQ(protocol::decode_header(message).scene, protocol::scene_id::rocks);
    protocol::bytes body(message.begin() + sizeof(protocol::frame_header), message.end());

    const protocol::rocks_frame frame{golden["paused"],     golden["tick"],    golden["tick_rate"], golden["rocks"],
                                      golden["triangles"],  golden["bake_ns"], golden["meshes"],    golden["seconds"],
                                      golden["large_rock"], golden["stage"],   golden["morph"]};
    EXPECT_EQ(protocol::decode_rocks(body), frame);
    EXPECT_EQ(encode(frame), body);
    for (std::size_t size = 0; size < body.size(); ++size) {
        EXPECT_THROW(protocol::decode_rocks(std::span(body).first(size)), protocol::bad_frame);
    }
    body.push_back(0);
    EXPECT_THROW(protocol::decode_rocks(body), protocol::bad_frame);
    EXPECT_THROW(protocol::decode_rocks(encode(protocol::rocks_frame{.stage = 5})), protocol::bad_frame);
}

}  // namespace rocks_test
