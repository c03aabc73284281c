// The body of a `data` frame and its codec. data.md gives the meaning of each field.
#pragma once

#include <utility>
#include <variant>

#include "protocol/frames/boxes_frame.hpp"

namespace quadscope::protocol {

struct data_frame {
    bool geographic = false;
    std::array<double, 4> world{0, 0, 1, 1};
    std::optional<double> time;
    std::variant<points_frame, boxes_frame> items;

    /// The part that both kinds of items have.
    const points_frame& get_plane() const {
        const auto* boxes = std::get_if<boxes_frame>(&items);
        return boxes != nullptr ? boxes->plane : std::get<points_frame>(items);
    }
    points_frame& get_plane() { return const_cast<points_frame&>(std::as_const(*this).get_plane()); }

    bool operator==(const data_frame&) const = default;
};

bytes encode(const data_frame& frame);

/// Throws bad_frame.
data_frame decode_data(std::span<const std::uint8_t> body);

}  // namespace quadscope::protocol
