#pragma once

#include <cstdint>
#include <vector>

namespace quadscope::scenes::terrain {

/// The height of the greatest possible sample, as a fraction of the terrain's side.
inline constexpr double height_limit = 3.0 / 16;
/// The sample value of sea level in a generated heightmap.
inline constexpr std::uint16_t sea_sample = 8192;

/// The samples of a mountainous island, row by row. A seed gives the same island at every size, with more or less
/// detail.
std::vector<std::uint16_t> generate_heightmap(std::uint32_t seed, std::size_t size, unsigned threads);

/// The bytes by which the peak of `generate_heightmap` exceeds its result.
std::size_t estimate_generator_scratch_bytes(std::size_t size);

}  // namespace quadscope::scenes::terrain
