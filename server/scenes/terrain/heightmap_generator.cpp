// Generates an island on a coarse grid, then upsamples it. Each doubling adds one noise octave, and up to
// `max_eroded_size` an erosion pass. A vertex therefore costs little more than one octave, regardless of the octave
// count.
#include "scenes/terrain/heightmap_generator.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "common/parallel.hpp"
#include "scenes/noise/fbm.hpp"
#include "scenes/terrain/erosion.hpp"

namespace quadscope::scenes::terrain {
namespace {

constexpr std::size_t initial_size = 129, max_eroded_size = 513;
constexpr float samples_per_side = 65536 / height_limit;
constexpr float sea_depth = 0.85F * sea_sample / samples_per_side, peak_height = 0.115F;

float smoothstep(float from, float to, float value) {
    const float t = std::clamp((value - from) / (to - from), 0.0F, 1.0F);
    return t * t * (3 - 2 * t);
}

std::uint32_t derive_seed(std::uint32_t seed, std::size_t layer) {
    return seed * 0x9e3779b1U + static_cast<std::uint32_t>(layer) * 0x85ebca6bU;
}

struct terrain_layers {
    height_grid heights, uplift;
};

/// Generates the initial heights, which define the coast, and the uplift, which defines the mountain ranges.
terrain_layers generate_base_layers(std::uint32_t seed) {
    constexpr std::size_t count = initial_size * initial_size;
    std::vector<float> xs(count), zs(count), border_distance(count);
    for (std::size_t index = 0; index < count; ++index) {
        const std::size_t col = index % initial_size, row = index / initial_size;
        xs[index] = static_cast<float>(col) / (initial_size - 1) - 0.5F;
        zs[index] = static_cast<float>(row) / (initial_size - 1) - 0.5F;
        border_distance[index] = 0.5F - std::max(std::abs(xs[index]), std::abs(zs[index]));
    }
    std::size_t layers = 0;
    const auto sample_layer = [&](float frequency, unsigned octaves, float gain = 0.5F) {
        std::vector<float> values(count);
        noise::sample({derive_seed(seed, ++layers), frequency, octaves, gain}, xs, zs, values);
        return values;
    };
    const auto warp_x = sample_layer(2.7F, 3), warp_z = sample_layer(2.7F, 3);
    for (std::size_t index = 0; index < count; ++index) {
        xs[index] += 0.3F * warp_x[index];
        zs[index] += 0.3F * warp_z[index];
    }
    const auto coast = sample_layer(3.7F, 5, 0.55F), ranges = sample_layer(2.3F, 2),
               hills = sample_layer(7.3F, 4, 0.6F);

    terrain_layers terrain{{initial_size, std::vector<float>(count)}, {initial_size, std::vector<float>(count)}};
    for (std::size_t index = 0; index < count; ++index) {
        const float squared_radius = xs[index] * xs[index] + zs[index] * zs[index];
        const float inland = 1 - 5.6F * squared_radius + 3.4F * coast[index];
        const float above_sea = std::lerp(-1.0F, inland, smoothstep(0, 0.06F, border_distance[index]));
        const float on_range = 1 - smoothstep(0, 0.2F, std::abs(ranges[index]));
        const float uplift = 0.05F + smoothstep(0, 1.1F, above_sea) * (0.16F + 0.84F * on_range);
        terrain.uplift.values[index] = uplift;
        terrain.heights.values[index] = above_sea > 0 ? 0.1F * std::min(above_sea, uplift) * (1 + 2 * hills[index])
                                                      : sea_depth * above_sea / (0.4F - above_sea);
    }
    return terrain;
}

float interpolate_midpoint(float before, float from, float to, float after) {
    return (9 * (from + to) - (before + after)) / 16;
}

/// Upsamples `coarse` to twice the cells per side by cubic interpolation, and calls `visitor(row, values)` for each
/// row.
template <class Value, class Visitor>
void for_each_doubled_row(std::span<const Value> coarse, std::size_t size, unsigned threads, const Visitor& visitor) {
    const std::size_t doubled = 2 * size - 1;
    common::parallel_for_ranges(doubled * doubled, threads, [&](std::size_t begin, std::size_t end) {
        std::vector<float> line(size + 2), values(doubled);
        for (auto row = (begin + doubled - 1) / doubled; row * doubled < end; ++row) {
            const auto get_source_row = [&](std::size_t step) {
                return &coarse[(std::clamp<std::size_t>(row / 2 + step, 1, size) - 1) * size];
            };
            const auto *before = get_source_row(0), *from = get_source_row(1), *to = get_source_row(2),
                       *after = get_source_row(3);
            if (row % 2 == 0) {
                std::copy_n(from, size, &line[1]);
            } else {
                for (std::size_t col = 0; col < size; ++col) {
                    line[col + 1] = interpolate_midpoint(before[col], from[col], to[col], after[col]);
                }
            }
            line.front() = line[1];
            values.back() = line.back() = line[size];
            for (std::size_t col = 0; col + 1 < size; ++col) {
                values[2 * col] = line[col + 1];
                values[2 * col + 1] = interpolate_midpoint(line[col], line[col + 1], line[col + 2], line[col + 3]);
            }
            visitor(row, std::span(values));
        }
    });
}

/// Adds the finest octave that a row of this length can hold. Heights are in `units` per side, with the sea at `sea`.
void add_noise_octave(std::span<float> heights, std::size_t row, std::uint32_t seed, float units, float sea) {
    // Rotated relative to the grid, to hide the noise lattice.
    constexpr float cosine = 0.8F, sine = 0.6F;
    const int size = static_cast<int>(heights.size());
    const auto z = static_cast<float>(row);
    std::vector<float> xs(heights.size()), zs(heights.size());
    for (int col = 0; col < size; ++col) {
        xs[col] = cosine * static_cast<float>(col) - sine * z;
        zs[col] = sine * static_cast<float>(col) + cosine * z;
    }
    noise::sample({derive_seed(seed, heights.size()), 0.31F}, xs, zs, xs);
    const float cell_size = units / static_cast<float>(size - 1), per_height = 1 / (units * peak_height);
    for (int col = 0; col < size; ++col) {
        const float amplitude = 0.12F + 2 * std::min(std::max((heights[col] - sea) * per_height, 0.0F), 0.5F);
        heights[col] += cell_size * amplitude * xs[col];
    }
}

void add_noise_octave(height_grid& heights, std::uint32_t seed) {
    for (std::size_t row = 0; row < heights.size; ++row) {
        add_noise_octave(std::span(heights.values).subspan(row * heights.size, heights.size), row, seed, 1, 0);
    }
}

height_grid upsample(const height_grid& coarse) {
    const std::size_t size = 2 * coarse.size - 1;
    height_grid finer{size, std::vector<float>(size * size)};
    for_each_doubled_row<float>(coarse.values, coarse.size, 1, [&](std::size_t row, std::span<float> values) {
        std::ranges::copy(values, &finer.values[row * size]);
    });
    return finer;
}

/// Laplacian smoothing, which removes the grid-aligned artifacts of erosion.
void smooth_heights(height_grid& heights, float blend_factor) {
    const auto before = heights.values;
    const auto size = heights.size;
    for (std::size_t row = 1; row + 1 < size; ++row) {
        for (auto index = row * size + 1; index + 1 < (row + 1) * size; ++index) {
            const float neighbor_mean =
                (before[index - 1] + before[index + 1] + before[index - size] + before[index + size]) / 4;
            heights.values[index] += blend_factor * (neighbor_mean - before[index]);
        }
    }
}

height_grid generate_eroded_heights(std::uint32_t seed, std::size_t size) {
    auto terrain = generate_base_layers(seed);
    float steepness = 2;
    std::size_t pass_count = 0;
    const auto run_erosion_pass = [&](float blend_factor) {
        erode(terrain.heights, terrain.uplift, {derive_seed(seed, ++pass_count), steepness, blend_factor});
        smooth_heights(terrain.heights, 0.25F);
    };
    // Rescales after each pass, so that every seed reaches `peak_height` regardless of its land area.
    for (int round = 0; round < 6; ++round) {
        run_erosion_pass(0.4F);
        const float growth = peak_height / std::ranges::max(terrain.heights.values);
        for (float& height : terrain.heights.values) height *= height > 0 ? growth : 1;
        steepness *= growth;
    }
    while (terrain.heights.size < std::min(size, max_eroded_size)) {
        terrain = {upsample(terrain.heights), upsample(terrain.uplift)};
        add_noise_octave(terrain.heights, derive_seed(seed, 1));
        run_erosion_pass(0.3F);
        add_noise_octave(terrain.heights, seed);
    }
    return std::move(terrain.heights);
}

std::uint16_t to_sample(float value) {
    return static_cast<std::uint16_t>(std::min(std::max(static_cast<int>(value), 0), 65535));
}

}  // namespace

std::vector<std::uint16_t> generate_heightmap(std::uint32_t seed, std::size_t size, unsigned threads) {
    const auto heights = generate_eroded_heights(seed, size);
    auto current_size = std::min(size, heights.size);
    const auto stride = (heights.size - 1) / (current_size - 1);
    std::vector<std::uint16_t> samples(current_size * current_size);
    for (std::size_t row = 0; row < current_size; ++row) {
        for (std::size_t col = 0; col < current_size; ++col) {
            const float height = heights.values[(row * heights.size + col) * stride];
            samples[row * current_size + col] = to_sample(sea_sample + height * samples_per_side);
        }
    }
    for (; current_size < size; current_size = 2 * current_size - 1) {
        std::vector<std::uint16_t> finer((2 * current_size - 1) * (2 * current_size - 1));
        for_each_doubled_row<std::uint16_t>(samples, current_size, threads,
                                            [&](std::size_t row, std::span<float> values) {
                                                add_noise_octave(values, row, seed, samples_per_side, sea_sample);
                                                std::ranges::transform(values, &finer[row * values.size()], to_sample);
                                            });
        samples = std::move(finer);
    }
    return samples;
}

std::size_t estimate_generator_scratch_bytes(std::size_t size) {
    // Erosion holds heights, uplift, flood states, a queue, and a growing array of flows.
    constexpr std::size_t erosion_bytes_per_vertex = 36;
    const std::size_t eroded_size = std::clamp(size, initial_size, max_eroded_size), previous_size = size / 2 + 1;
    // Erosion ends before the result is allocated.
    const std::size_t erosion_bytes = eroded_size * eroded_size * erosion_bytes_per_vertex;
    return std::max(erosion_bytes - std::min(erosion_bytes, size * size * sizeof(std::uint16_t)),
                    eroded_size * eroded_size * sizeof(float) + previous_size * previous_size * sizeof(std::uint16_t));
}

}  // namespace quadscope::scenes::terrain
