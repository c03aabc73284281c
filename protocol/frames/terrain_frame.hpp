// The body of a `terrain` frame and its codec. terrain.md gives the meaning of each field.
#pragma once

#include <array>

#include "protocol/frames/bit_stream.hpp"

namespace quadscope::protocol {

enum class culling_mode : std::uint8_t { frustum, tree_only, scan };

struct terrain_camera {
    std::array<double, 3> position{}, target{}, up{};
    double fov = 0, aspect = 0, near_distance = 0, far_distance = 0;

    bool operator==(const terrain_camera&) const = default;
};
static_assert(sizeof(terrain_camera) == 13 * sizeof(double));

struct terrain_patch {
    std::uint16_t col, row, width;
    bool is_drawn;
    std::uint8_t stitched;  ///< Bit flags of edges: 1 (min x), 2 (max x), 4 (min z) and 8 (max z).

    bool operator==(const terrain_patch&) const = default;
};

struct terrain_frame {
    static constexpr std::uint8_t split = 2;  ///< The verdict of a node whose children follow.
    /// With this many verdicts and the maximum patch count, a frame is still under 16,000 bytes.
    static constexpr std::size_t max_verdicts = 32'768;

    bool is_paused = false, is_touring = false;
    culling_mode culling = culling_mode::frustum;
    std::uint8_t side_level = 4, patch_level = 2;
    std::uint32_t heights_id = 0;
    std::uint64_t tick = 0, tick_rate_tenths = 0;
    std::uint64_t cells_kept = 0, nodes_tested = 0, patches = 0, triangles = 0;
    std::uint64_t cull_ns = 0, lod_ns = 0, walk_ns = 0, scan_ns = 0;
    terrain_camera camera;
    std::uint8_t verdict_levels = 1;
    std::vector<std::uint8_t> verdicts;     ///< Level by level.
    std::vector<terrain_patch> patch_list;  ///< Depth first. They cover the terrain.

    bool operator==(const terrain_frame&) const = default;
};

bytes encode(const terrain_frame& frame);

/// Throws bad_frame.
terrain_frame decode_terrain(std::span<const std::uint8_t> body);

}  // namespace quadscope::protocol
