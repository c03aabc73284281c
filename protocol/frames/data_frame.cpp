#include "protocol/frames/data_frame.hpp"

namespace quadscope::protocol {
namespace {

constexpr std::uint8_t boxes_bit = 1, geographic_bit = 2, time_bit = 4;

}  // namespace

bytes encode(const data_frame& frame) {
    bytes body;
    bit_writer out(body);
    out.write_fixed(static_cast<std::uint8_t>((std::holds_alternative<boxes_frame>(frame.items) ? boxes_bit : 0) |
                                              (frame.geographic ? geographic_bit : 0) | (frame.time ? time_bit : 0)));
    out.write_fixed(frame.world);
    if (frame.time) out.write_fixed(*frame.time);
    out.append(std::visit([](const auto& items) { return encode(items); }, frame.items));
    return body;
}

data_frame decode_data(std::span<const std::uint8_t> body) {
    bit_reader in(body);
    const auto state = in.read_fixed<std::uint8_t>();
    data_frame frame{.geographic = (state & geographic_bit) != 0, .world = in.read_fixed<std::array<double, 4>>()};
    if ((state & time_bit) != 0) frame.time = in.read_fixed<double>();
    if ((state & boxes_bit) != 0) {
        frame.items = decode_boxes(in.get_remaining_bytes());
    } else {
        frame.items = decode_points(in.get_remaining_bytes());
    }
    return frame;
}

}  // namespace quadscope::protocol
