#include "scenes/rocks/rock.hpp"

#include <glm/gtc/quaternion.hpp>
#include <span>

#include "scenes/noise/fbm.hpp"
#include "scenes/seeded_random.hpp"

namespace quadscope::scenes::rocks {
namespace {

constexpr std::uint32_t plan_group = 0;

/// Added to the radius of the squashed shape, which cuts only reduce. It exceeds four standard deviations of the
/// displacement at `max_noise`.
constexpr float roughness_margin = 0.24F;

constexpr noise::fbm base_shape_noise{.seed = 0, .frequency = 0.9F, .octaves = 2, .gain = 0.4F};
constexpr noise::fbm coarse_noise{.seed = 1, .frequency = 2.4F, .octaves = 4};
constexpr noise::fbm fine_noise{.seed = 2, .frequency = 8, .octaves = 3};
constexpr noise::fbm blotch_noise{.seed = 3, .frequency = 1.8F, .octaves = 2};
constexpr noise::fbm patch_noise{.seed = 4, .frequency = 2.6F, .octaves = 2, .gain = 0.6F};

/// Slate and sandstone. Neither has more green than both red and blue, so all green is moss.
constexpr glm::dvec3 cool_stone{0.46, 0.5, 0.57}, warm_stone{0.62, 0.57, 0.5};

vector3 to_vector3(const glm::vec3& value) {
    return {value.x, value.y, value.z};
}

std::array<vector3, 3> generate_rotation(seeded_random& random) {
    glm::dvec4 point;
    do {
        for (int axis = 0; axis < 4; ++axis) point[axis] = random.uniform(-1, 1);
    } while (glm::length(point) > 1);
    const auto matrix = glm::mat3_cast(glm::normalize(glm::dquat(point.w, point.x, point.y, point.z)));
    return {to_vector3(matrix[0]), to_vector3(matrix[1]), to_vector3(matrix[2])};
}

column sample_noise(noise::fbm field, const rock_plan& plan, const vectors& points) {
    field.seed += plan.noise_seed;
    column values(points[0].size());
    noise::sample(field, points[0], points[1], points[2], values);
    return values;
}

/// Returns `moss` for each vertex, or 0 if an adjacent face points down, because the vertex colour is interpolated over
/// that face.
column compute_moss_limits(const icosphere& sphere, const vectors& shape, float moss) {
    // Exceeds the rounding error, so that no client computes a downward normal for a face with moss.
    constexpr float min_normal_y = 1e-6F;
    column limits(shape[0].size(), moss);
    const float *x = shape[0].data(), *z = shape[2].data();
    for (const auto [a, b, c] : sphere.triangles) {
        const float normal_y = (z[b] - z[a]) * (x[c] - x[a]) - (x[b] - x[a]) * (z[c] - z[a]);
        if (normal_y < min_normal_y) limits[a] = limits[b] = limits[c] = 0;
    }
    return limits;
}

}  // namespace

rock_plan plan_rock(std::uint32_t seed, unsigned rock_index) {
    seeded_random random(seed, plan_group, rock_index);
    rock_plan plan{.rotation = generate_rotation(random)};
    // Brace initialization guarantees the evaluation order of the random values.
    plan.scale = to_vector3(glm::dvec3{random.uniform(1, 1.2), random.uniform(0.55, 0.85), random.uniform(0.85, 1)});
    plan.cuts[0] = {{0, -1, 0}, 0.62F};
    for (auto& [normal, extent_fraction] : std::span(plan.cuts).subspan(1)) {
        const glm::dvec3 direction{random.uniform(-1, 1), random.uniform(-0.3, 0.8), random.uniform(-1, 1)};
        normal = to_vector3(glm::normalize(direction));
        extent_fraction = static_cast<float>(random.uniform(0.66, 0.86));
    }
    const auto stone = glm::mix(cool_stone, warm_stone, random.uniform());
    plan.palette.stone = to_vector3(stone * random.uniform(0.9, 1.1));
    plan.palette.strata =
        to_vector3(glm::dvec3{random.uniform(-1.5, 1.5), random.uniform(3, 5), random.uniform(-1.5, 1.5)});
    plan.noise_seed = static_cast<std::uint32_t>(random.uniform(0, 0x1p32));
    return plan;
}

rock make_rock(const icosphere& sphere, const rock_plan& plan, const rock_parameters& parameters, bool store_stages) {
    rock result{.sphere = &sphere};
    const auto store_stage = [&](const vectors& shape) {
        if (store_stages) result.stage_shapes.push_back(shape);
    };

    // The sphere is stored after the rotation, because a linear morph through a rotation would collapse it.
    const auto directions = rotate_vectors(sphere.directions, plan.rotation);
    store_stage(directions);

    auto& shape = result.shape = squash_shape(directions, plan.scale, sample_noise(base_shape_noise, plan, directions));
    store_stage(shape);
    result.radius = compute_max_radius(shape) + roughness_margin;

    column cut_mask(shape[0].size());
    for (unsigned index = 0; index <= parameters.cuts; ++index) {
        const auto& [normal, extent_fraction] = plan.cuts[index];
        const float distance = extent_fraction * compute_extent(shape, normal);
        if (index == 0) result.floor = distance;
        cut_shape(shape, cut_mask, {normal, distance});
    }
    store_stage(shape);

    // Sampled on the cut shape. Sampling on the sphere would compress the noise into a crease where cuts move vertices
    // together.
    auto grain = sample_noise(coarse_noise, plan, shape);
    const auto speckle = sample_noise(fine_noise, plan, shape);
    roughen_shape(shape, grain, speckle, directions, cut_mask, parameters.noise, result.radius);

    result.normals = compute_normals(sphere, shape);
    result.moss = compute_moss_limits(sphere, shape, parameters.moss);
    const auto blotches = sample_noise(blotch_noise, plan, shape), patches = sample_noise(patch_noise, plan, shape);
    result.colours =
        compute_colours(shape, result.normals[1], {grain, speckle, blotches, patches}, plan.palette, result.moss);
    return result;
}

vectors compute_normals(const icosphere& sphere, const vectors& shape) {
    auto normals = make_vectors(shape[0].size());
    const float *x = shape[0].data(), *y = shape[1].data(), *z = shape[2].data();
    const auto get_position = [=](std::size_t vertex) { return glm::vec3(x[vertex], y[vertex], z[vertex]); };
    for (std::size_t vertex = 0; vertex < sphere.neighbours.size(); ++vertex) {
        // The area vectors of the triangle fan sum to that of its outer ring, which splits into two quadrilaterals: two
        // cross products instead of six.
        const auto& ring = sphere.neighbours[vertex];
        const auto first = get_position(ring[0]), opposite = get_position(ring[3]);
        const auto area = glm::cross(get_position(ring[2]) - first, opposite - get_position(ring[1])) +
                          glm::cross(get_position(ring[4]) - first, get_position(ring[5]) - opposite);
        for (int axis = 0; axis < 3; ++axis) normals[axis][vertex] = area[axis];
    }
    normalize_vectors(normals);
    return normals;
}

}  // namespace quadscope::scenes::rocks
