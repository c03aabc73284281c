#pragma once

#include <cstdint>

#include "scenes/rocks/vectors.hpp"

namespace quadscope::scenes::rocks {

/// An icosahedron with each edge subdivided into n segments, projected to radius 1: 10 n² + 2 vertices and 20 n²
/// triangles. Vertices are ordered in rings from top to bottom, so consecutive vertices are adjacent.
struct icosphere {
    explicit icosphere(unsigned subdivisions);

    std::size_t vertex_count;
    vectors directions;
    std::vector<std::array<std::uint16_t, 3>> triangles;  ///< Anticlockwise from outside.
    /// Each vertex's neighbours, anticlockwise. The twelve corners have five, and list the first again.
    std::vector<std::array<std::uint16_t, 6>> neighbours;
};

const icosphere& get_small_sphere();
const icosphere& get_large_sphere();

}  // namespace quadscope::scenes::rocks
