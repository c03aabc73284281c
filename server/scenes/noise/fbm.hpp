// Seeded gradient noise, summed over octaves, in SIMD. Results are bit-identical on all targets, and a value depends
// only on its own coordinates, so the input may be split at any index.
#pragma once

#include <cstdint>
#include <span>

namespace quadscope::scenes::noise {

/// Fractional Brownian motion, centred on zero with a range of 1: within [-0.5, 0.5]. One octave is plain gradient
/// noise, with a standard deviation of about 0.15; four or more at the default gain have about 0.09.
struct fbm {
    std::uint32_t seed = 0;
    float frequency = 1;   ///< Lattice cells per unit in the first octave. Each octave doubles it.
    unsigned octaves = 1;  ///< At least 1.
    float gain = 0.5F;     ///< An octave's amplitude over that of the one before.
};

/// All spans have one size, and `values` may be one of the others. A coordinate times the last octave's frequency must
/// lie within ±2^30.
void sample(const fbm& field, std::span<const float> xs, std::span<const float> ys, std::span<const float> zs,
            std::span<float> values);

/// The 2D variant, at less than half the cost.
void sample(const fbm& field, std::span<const float> xs, std::span<const float> ys, std::span<float> values);

}  // namespace quadscope::scenes::noise
