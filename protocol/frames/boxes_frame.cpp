#include "protocol/frames/boxes_frame.hpp"

#include <utility>

#include "protocol/frames/rice_coding.hpp"

namespace quadscope::protocol {
namespace {

constexpr std::array boxes_counters{&boxes_frame::pair_tests, &boxes_frame::relocated, &boxes_frame::splits,
                                    &boxes_frame::merges, &boxes_frame::pairs_ns};

void write_sizes(bit_writer& out, std::span<const std::uint16_t> sizes) {
    std::vector<std::uint32_t> deltas(sizes.size());
    int previous = 0;
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        const int delta = sizes[index] - std::exchange(previous, sizes[index]);
        deltas[index] = static_cast<std::uint32_t>(delta >= 0 ? 2 * delta : -2 * delta - 1);
    }
    write_rice_blocks(out, deltas);
}

std::vector<std::uint16_t> read_sizes(bit_reader& in, std::size_t count) {
    std::vector<std::uint16_t> sizes;
    std::int64_t size = 0;
    for (const std::int64_t delta : read_rice_blocks(in, count)) {
        size += delta % 2 == 0 ? delta / 2 : -(delta + 1) / 2;
        require(std::in_range<std::uint16_t>(size), "a box size is outside 0 to 65535");
        sizes.push_back(static_cast<std::uint16_t>(size));
    }
    return sizes;
}

}  // namespace

bytes encode(const boxes_frame& frame) {
    bytes body;
    bit_writer out(body);
    out.write_fixed(frame.side);
    out.write_varint(frame.pairs ? *frame.pairs + 1 : 0);
    for (const auto counter : boxes_counters) out.write_varint(frame.*counter);
    for (const auto& layer : frame.layers) {
        write_layer(out, layer.corners);
        write_sizes(out, layer.widths);
        write_sizes(out, layer.heights);
    }
    out.append(encode(frame.plane));
    return body;
}

boxes_frame decode_boxes(std::span<const std::uint8_t> body) {
    bit_reader in(body);
    boxes_frame frame{.side = in.read_fixed<double>()};
    if (const auto pairs = in.read_varint(); pairs != 0) frame.pairs = pairs - 1;
    for (const auto counter : boxes_counters) frame.*counter = in.read_varint();
    for (auto& layer : frame.layers) {
        layer.corners = read_layer(in);
        layer.widths = read_sizes(in, layer.corners.size());
        layer.heights = read_sizes(in, layer.corners.size());
    }
    frame.plane = decode_points(in.get_remaining_bytes());
    return frame;
}

}  // namespace quadscope::protocol
