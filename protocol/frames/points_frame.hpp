// The body of a `points` frame and its codec. README.md gives the meaning of each field.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "protocol/frames/bit_stream.hpp"
#include "protocol/frames/tile_range.hpp"

namespace quadscope::protocol {

inline constexpr unsigned max_level = 40;
inline constexpr unsigned max_levels_within_tile = 12;
inline constexpr unsigned max_tiles_across = 32;
inline constexpr std::uint64_t max_density_squares = 65536;
inline constexpr unsigned max_levels_below = 8;

enum class query_kind : std::uint8_t { none, box, circle, nearest };
enum point_layer : std::uint8_t { unchecked_layer, checked_layer, found_layer };

struct frame_cell {
    tile_id tile;
    bool touched = false, split = false, occupied = false;
    std::uint8_t levels_below = 0;  ///< Not 0 only for a split cell whose children are too small to send.

    bool operator==(const frame_cell&) const = default;
};

struct frame_density {
    unsigned level = 0;
    float least = 1;
    std::vector<std::uint8_t> values;  ///< 0 to 15, row by row.

    bool operator==(const frame_density&) const = default;
};

struct points_frame {
    bool paused = false, own_query = false;
    std::uint64_t tick = 0, tick_rate_tenths = 0;
    std::uint64_t count = 0, nodes = 0, leaves = 0, depth = 0, opened = 0, checked = 0, found = 0;
    std::uint64_t step_ns = 0, build_ns = 0, query_ns = 0;
    query_kind query = query_kind::none;
    std::array<double, 4> query_numbers{};
    tile_range area;
    unsigned cell_level = 0, point_level = 0;
    std::vector<frame_cell> cells;                     ///< Depth first, inner cells too.
    std::array<std::vector<std::uint32_t>, 3> layers;  ///< Ascending codes, by point_layer.
    std::optional<frame_density> density;

    bool operator==(const points_frame&) const = default;
};

/// The code of a point in a layer. Both numbers are below 2^16.
constexpr std::uint32_t to_point_code(std::uint32_t column, std::uint32_t row) {
    std::uint64_t interleaved = column | std::uint64_t{row} << 32;
    interleaved = (interleaved | interleaved << 8) & 0x00ff00ff00ff00ff;
    interleaved = (interleaved | interleaved << 4) & 0x0f0f0f0f0f0f0f0f;
    interleaved = (interleaved | interleaved << 2) & 0x3333333333333333;
    interleaved = (interleaved | interleaved << 1) & 0x5555555555555555;
    return static_cast<std::uint32_t>(interleaved | interleaved >> 31);
}

bytes encode(const points_frame& frame);

/// Throws bad_frame. Time and memory are bounded by the body's size.
points_frame decode_points(std::span<const std::uint8_t> body);

}  // namespace quadscope::protocol
