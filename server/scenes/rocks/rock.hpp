// One rock, made in five stages: ball, squash, cut, roughen, colour.
#pragma once

#include <string_view>

#include "scenes/rocks/icosphere.hpp"
#include "scenes/rocks/stage_kernels.hpp"

namespace quadscope::scenes::rocks {

inline constexpr std::array<std::string_view, 5> stage_names{"ball", "squash", "cut", "roughen", "colour"};
inline constexpr unsigned max_cuts = 8;
inline constexpr float max_noise = 2;

/// Every input of a rock_layout.
struct rock_parameters {
    std::uint32_t seed = 1;
    unsigned cuts = 5;
    float noise = 1, moss = 0.6F;

    auto operator<=>(const rock_parameters&) const = default;
};

struct planned_cut {
    vector3 normal;
    float
        extent_fraction;  ///< The plane's distance as a fraction of the extent along `normal` after the preceding cuts.
};

/// A rock's random values. They depend only on the seed, so the other parameters modify the same rock.
struct rock_plan {
    std::array<vector3, 3> rotation;  ///< By rows.
    vector3 scale;
    std::array<planned_cut, 1 + max_cuts> cuts;  ///< The first is the floor.
    rock_palette palette;
    std::uint32_t noise_seed;
};

/// In unit-sphere coordinates, with y up.
struct rock {
    const icosphere* sphere;
    std::vector<vectors> stage_shapes;  ///< After the stages ball, squash and cut. Empty unless `store_stages` was set.
    vectors shape, normals;
    vectors colours;  ///< The square roots of linear ones.
    column moss;      ///< From 0 to 1.
    float floor;      ///< How far the floor plane is below the origin.
    float radius;     ///< Bounds the shape for all values of `cuts` and `noise`.
};

rock_plan plan_rock(std::uint32_t seed, unsigned rock_index);

rock make_rock(const icosphere& sphere, const rock_plan& plan, const rock_parameters& parameters, bool store_stages);

/// Returns area-weighted unit vertex normals.
vectors compute_normals(const icosphere& sphere, const vectors& shape);

}  // namespace quadscope::scenes::rocks
