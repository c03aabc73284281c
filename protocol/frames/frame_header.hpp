#pragma once

#include <cstdint>
#include <span>

namespace quadscope::protocol {

inline constexpr const char* subprotocol = "quadscope.v1";

enum class scene_id : std::uint8_t { points = 0, boxes = 1, terrain = 2, rocks = 3, data = 4 };

/// The start of every frame, laid out as on the wire. It is written for each viewer; the body is shared.
struct frame_header {
    static constexpr std::uint16_t ack_requested_flag = 1;

    std::uint8_t version = 1;
    scene_id scene = scene_id::points;
    std::uint16_t flags = 0;
    std::uint32_t number = 0;
    double time_ms = 0;  ///< When the state was computed, since 1970.
};
static_assert(sizeof(frame_header) == 16);

/// The clock of `frame_header::time_ms`.
double get_wall_clock_ms();

/// Throws bad_frame if the message is too short or of another version.
frame_header decode_header(std::span<const std::uint8_t> message);

}  // namespace quadscope::protocol
