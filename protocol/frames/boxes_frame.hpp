// The body of a `boxes` frame and its codec. README.md gives the meaning of each field.
#pragma once

#include "protocol/frames/points_frame.hpp"

namespace quadscope::protocol {

/// Bit flags that form the index of a box layer.
inline constexpr std::size_t colliding_boxes = 1, found_boxes = 2;

struct box_layer {
    std::vector<std::uint32_t> corners;  ///< Point codes in ascending order.
    std::vector<std::uint16_t> widths, heights;

    bool operator==(const box_layer&) const = default;
};

struct boxes_frame {
    double side = 1;
    std::optional<std::uint64_t> pairs;
    std::uint64_t pair_tests = 0, relocated = 0, splits = 0, merges = 0, pairs_ns = 0;
    std::array<box_layer, 4> layers;
    points_frame plane;

    bool operator==(const boxes_frame&) const = default;
};

bytes encode(const boxes_frame& frame);

/// Throws bad_frame.
boxes_frame decode_boxes(std::span<const std::uint8_t> body);

}  // namespace quadscope::protocol
