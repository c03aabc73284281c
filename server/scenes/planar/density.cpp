#include "scenes/planar/density.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace quadscope::scenes::planar {
namespace {

/// Subtracted from the point level, so that a density tile is at least 1.4 device pixels wide.
constexpr unsigned density_level_offset = 2;
/// The density of quantized value 1, as a fraction of the world's mean density. It is constant, so that values are
/// stable under zoom.
constexpr double min_relative_density = 0.18;

/// Returns 1 + round(2 log2(density_ratio)) clamped to [1, 15], from the exponent of density_ratio^2 x sqrt(2).
std::uint8_t quantize_density(float density_ratio) {
    const auto exponent =
        static_cast<int>(std::bit_cast<std::uint32_t>(density_ratio * density_ratio * 1.41421356F) >> 23) - 127;
    return static_cast<std::uint8_t>(std::clamp(exponent + 1, 1, 15));
}

}  // namespace

density_counter::density_counter(const view_key& key)
    : grid_(key.area.to_level(key.point_level - density_level_offset)) {
    while (grid_.get_tile_count() > protocol::max_density_squares >> 2 * key.lod_level)
        grid_ = key.area.to_level(grid_.tile_level - 1);
    counts_.resize(grid_.get_tile_count());
}

void density_counter::write_into(protocol::points_frame& frame) const {
    auto& density = frame.density.emplace();
    density.level = grid_.tile_level;
    frame.cell_level = std::min(frame.cell_level, density.level - 1);
    const double mean = std::ldexp(static_cast<double>(frame.count), -2 * static_cast<int>(density.level));
    density.least = static_cast<float>(std::max(1.0, mean * min_relative_density));
    density.values.resize(counts_.size());
    std::ranges::transform(counts_, density.values.begin(), [per_item = 1 / density.least](std::uint32_t count) {
        return count == 0 ? std::uint8_t{0} : quantize_density(static_cast<float>(count) * per_item);
    });
}

}  // namespace quadscope::scenes::planar
