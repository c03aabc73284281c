#pragma once

#include <variant>

#include "protocol/frames/boxes_frame.hpp"
#include "protocol/frames/data_frame.hpp"
#include "protocol/frames/frame_header.hpp"
#include "protocol/frames/rocks_frame.hpp"
#include "protocol/frames/terrain_frame.hpp"

namespace quadscope::protocol {

using any_frame = std::variant<points_frame, boxes_frame, terrain_frame, rocks_frame, data_frame>;

/// Throws bad_frame.
inline any_frame decode_body(scene_id scene, std::span<const std::uint8_t> body) {
    switch (scene) {
        case scene_id::points:
            return decode_points(body);
        case scene_id::boxes:
            return decode_boxes(body);
        case scene_id::terrain:
            return decode_terrain(body);
        case scene_id::rocks:
            return decode_rocks(body);
        case scene_id::data:
            return decode_data(body);
    }
    throw bad_frame("the frame has an unknown scene id");
}

}  // namespace quadscope::protocol
