#include "scenes/rocks/rock_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>

#include "scenes/seeded_random.hpp"

namespace quadscope::scenes::rocks {
namespace {

constexpr std::uint32_t placement_group = 1, count_group = 2;
constexpr unsigned min_small_rocks = 10, max_small_rocks = 26;
constexpr double large_scale = 0.78;
/// `min_scale` is slightly above 0.16, because the float nearest to 0.16 is below it.
constexpr double min_scale = 0.160001, max_scale = 0.58;

/// The depth of a rock's floor plane below the plinth's top, in unit-sphere coordinates.
constexpr double embed_depth = 0.07;

struct disc {
    double x, z, radius;

    bool overlaps(const disc& other) const {
        const double dx = x - other.x, dz = z - other.z, radius_sum = radius + other.radius;
        return dx * dx + dz * dz < radius_sum * radius_sum;
    }
};

placement make_placement(const rock& mesh, const disc& footprint, double scale, double yaw) {
    const auto height = static_cast<float>((mesh.floor - embed_depth) * scale);
    return {{static_cast<float>(footprint.x), height, static_cast<float>(footprint.z)},
            static_cast<float>(scale),
            static_cast<float>(yaw)};
}

/// Returns the yaw that points the summed normal of the default cuts at +z, toward the initial camera.
double compute_yaw_facing_cuts(const rock_plan& plan) {
    double x = 0, z = 0;
    for (const auto& planned : std::span(plan.cuts).subspan(1, rock_parameters().cuts)) {
        x += planned.normal[0];
        z += planned.normal[2];
    }
    return -std::atan2(x, z);
}

/// Finds an unoccupied position by rejection sampling. Reduces `scale` after every `attempts_per_scale` failures.
std::optional<placement> find_placement(const rock& mesh, double scale, std::vector<disc>& occupied,
                                        seeded_random& random) {
    constexpr int max_attempts = 4000, attempts_per_scale = 100;
    for (int attempt = 1; attempt <= max_attempts; ++attempt) {
        const double radius = mesh.radius * scale, max_offset = plinth_radius - radius;
        const disc footprint{random.uniform(-max_offset, max_offset), random.uniform(-max_offset, max_offset), radius};
        if (footprint.x * footprint.x + footprint.z * footprint.z <= max_offset * max_offset &&
            std::ranges::none_of(occupied, [&](const disc& other) { return footprint.overlaps(other); })) {
            occupied.push_back(footprint);
            return make_placement(mesh, footprint, scale, random.uniform(0, 2 * std::numbers::pi));
        }
        if (attempt % attempts_per_scale == 0) scale = std::max(0.92 * scale, min_scale);
    }
    return std::nullopt;
}

}  // namespace

std::size_t rock_layout::count_triangles() const {
    std::size_t count = 0;
    for (const auto& placed : rocks) count += placed.mesh.sphere->triangles.size();
    return count;
}

unsigned get_small_rock_count(std::uint32_t seed) {
    return static_cast<unsigned>(seeded_random(seed, count_group, 0).uniform(min_small_rocks, max_small_rocks + 1));
}

rock_layout bake_layout(const rock_parameters& parameters) {
    rock_layout layout;
    std::vector<disc> occupied{{0, 0, 0}};
    for (unsigned rock_index = 0; rock_index < large_rock_count; ++rock_index) {
        const auto plan = plan_rock(parameters.seed, rock_index);
        auto mesh = make_rock(get_large_sphere(), plan, parameters, true);
        occupied[0].radius = std::max(occupied[0].radius, mesh.radius * large_scale);
        const auto transform = make_placement(mesh, occupied[0], large_scale, compute_yaw_facing_cuts(plan));
        layout.rocks.push_back({std::move(mesh), transform});
    }

    // In descending size, so that the many small rocks fill the gaps between the few larger ones.
    const unsigned count = get_small_rock_count(parameters.seed);
    for (unsigned rank = 0; rank < count; ++rank) {
        const unsigned rock_index = large_rock_count + rank;
        seeded_random random(parameters.seed, placement_group, rock_index);
        auto mesh = make_rock(get_small_sphere(), plan_rock(parameters.seed, rock_index), parameters, false);
        const double size = 1 - (rank + random.uniform()) / count;
        const double scale = min_scale + (max_scale - min_scale) * size * size * size;
        if (const auto transform = find_placement(mesh, scale, occupied, random))
            layout.rocks.push_back({std::move(mesh), *transform});
    }
    return layout;
}

}  // namespace quadscope::scenes::rocks
