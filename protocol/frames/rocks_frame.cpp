#include "protocol/frames/rocks_frame.hpp"

#include <array>
#include <cmath>

namespace quadscope::protocol {
namespace {

constexpr std::uint8_t rocks_paused_bit = 1;
constexpr std::array rocks_counters{&rocks_frame::tick, &rocks_frame::tick_rate_tenths, &rocks_frame::rocks,
                                    &rocks_frame::triangles, &rocks_frame::bake_ns};

}  // namespace

bytes encode(const rocks_frame& frame) {
    bytes body;
    bit_writer out(body);
    out.write_fixed<std::uint8_t>(frame.paused ? rocks_paused_bit : 0);
    for (const auto counter : rocks_counters) out.write_varint(frame.*counter);
    out.write_fixed(frame.meshes);
    out.write_fixed(frame.seconds);
    out.write_fixed(frame.large_rock);
    out.write_fixed(frame.stage);
    out.write_fixed(frame.morph);
    return body;
}

rocks_frame decode_rocks(std::span<const std::uint8_t> body) {
    bit_reader in(body);
    rocks_frame frame{.paused = (in.read_fixed<std::uint8_t>() & rocks_paused_bit) != 0};
    for (const auto counter : rocks_counters) frame.*counter = in.read_varint();
    frame.meshes = in.read_fixed<std::uint32_t>();
    frame.seconds = in.read_fixed<double>();
    frame.large_rock = in.read_fixed<std::uint8_t>();
    frame.stage = in.read_fixed<std::uint8_t>();
    frame.morph = in.read_fixed<float>();
    require(
        std::isfinite(frame.seconds) && frame.large_rock < 3 && frame.stage < 5 && frame.morph >= 0 && frame.morph <= 1,
        "seconds, large_rock, stage or morph is out of range");
    in.require_end();
    return frame;
}

}  // namespace quadscope::protocol
