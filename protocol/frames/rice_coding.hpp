// Lists of small numbers, Rice-coded in blocks.
#pragma once

#include "protocol/frames/bit_stream.hpp"

namespace quadscope::protocol {

/// Writes `numbers` and pads to a byte boundary. The count is not written.
void write_rice_blocks(bit_writer& out, std::span<const std::uint32_t> numbers);
std::vector<std::uint32_t> read_rice_blocks(bit_reader& in, std::uint64_t count);

/// Writes a point layer: the count of the ascending `codes`, and then their deltas.
void write_layer(bit_writer& out, std::span<const std::uint32_t> codes);
std::vector<std::uint32_t> read_layer(bit_reader& in);

}  // namespace quadscope::protocol
