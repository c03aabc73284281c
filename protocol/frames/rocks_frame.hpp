// The body of a `rocks` frame and its codec. rocks.md gives the meaning of each field.
#pragma once

#include "protocol/frames/bit_stream.hpp"

namespace quadscope::protocol {

struct rocks_frame {
    bool paused = false;
    std::uint64_t tick = 0, tick_rate_tenths = 0, rocks = 0, triangles = 0, bake_ns = 0;
    std::uint32_t meshes = 0;
    double seconds = 0;
    std::uint8_t large_rock = 0, stage = 0;
    float morph = 1;

    bool operator==(const rocks_frame&) const = default;
};

bytes encode(const rocks_frame& frame);

/// Throws bad_frame.
rocks_frame decode_rocks(std::span<const std::uint8_t> body);

}  // namespace quadscope::protocol
