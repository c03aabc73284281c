// The rock meshes for one set of parameters, and their placements on the plinth.
#pragma once

#include "scenes/rocks/rock.hpp"

namespace quadscope::scenes::rocks {

inline constexpr double plinth_radius = 3.1;
inline constexpr unsigned large_rock_count = 3;

/// Applied in the order scale, rotation about the y axis, translation. The plinth's top is at y = 0.
struct placement {
    vector3 position;
    float scale;
    float yaw;  ///< Radians, anticlockwise from above.
};

struct placed_rock {
    rock mesh;
    placement transform;
};

struct rock_layout {
    std::vector<placed_rock>
        rocks;  ///< The large rocks come first. They share the centre, and are displayed one at a time.

    std::size_t count_triangles() const;
};

unsigned get_small_rock_count(std::uint32_t seed);

rock_layout bake_layout(const rock_parameters& parameters);

}  // namespace quadscope::scenes::rocks
