// SIMD kernels of the five stages. Results are bit-identical on all targets. All columns of a call have the same
// length.
#pragma once

#include "scenes/rocks/vectors.hpp"

namespace quadscope::scenes::rocks {

/// The points p with dot(p, normal) = distance. Points with a greater dot product are outside.
struct cutting_plane {
    vector3 normal;
    float distance;
};

/// What a rock's colour depends on at each vertex, besides its position and normal.
struct surface_noise {
    const column &depth, &speckle, &blotches, &patches;
};

/// Colours are the square roots of linear values, so that interpolation is roughly perceptually uniform.
struct rock_palette {
    vector3 stone;
    vector3 strata;  ///< Normal to the strata. Its length is the number of bands per unit.
};

/// Multiplies by the matrix with these rows.
vectors rotate_vectors(const vectors& directions, const std::array<vector3, 3>& rows);

/// Multiplies each axis by `scale`, and displaces the result radially by `shape_noise`.
vectors squash_shape(const vectors& directions, const vector3& scale, const column& shape_noise);

/// Returns the maximum dot product of a vertex with the unit vector `normal`.
float compute_extent(const vectors& shape, const vector3& normal);

/// Projects the vertices outside `plane` onto it, with a quadratic blend within 0.05 of it. Sets `cut_mask` to 1 for
/// the vertices that move more than 0.01.
void cut_shape(vectors& shape, column& cut_mask, const cutting_plane& plane);

float compute_max_radius(const vectors& shape);

/// Displaces each vertex along its direction by `coarse` and `fine`, limited to `radius`. Overwrites `coarse` with the
/// displacement.
void roughen_shape(vectors& shape, column& coarse, const column& fine, const vectors& directions,
                   const column& cut_mask, float noise, float radius);

/// A vector of no length becomes (0, 1, 0).
void normalize_vectors(vectors& normals);

/// On input `moss` is the maximum coverage of each vertex, and on output its actual coverage.
vectors compute_colours(const vectors& shape, const column& normal_ys, const surface_noise& noise,
                        const rock_palette& palette, column& moss);

}  // namespace quadscope::scenes::rocks
