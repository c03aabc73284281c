#include "protocol/frames/rice_coding.hpp"

#include <limits>
#include <numeric>

namespace quadscope::protocol {
namespace {

constexpr std::size_t block_size = 16;

std::uint32_t narrow_to_uint32(std::uint64_t number) {
    require(number <= std::numeric_limits<std::uint32_t>::max(), "a value in a layer exceeds 32 bits");
    return static_cast<std::uint32_t>(number);
}

}  // namespace

void write_rice_blocks(bit_writer& out, std::span<const std::uint32_t> numbers) {
    for (std::size_t first = 0; first < numbers.size(); first += block_size) {
        const auto block = numbers.subspan(first, std::min(block_size, numbers.size() - first));
        // Splitting at the mean keeps the unary parts under two bits a number, whatever the numbers are.
        const auto mean = std::accumulate(block.begin(), block.end(), std::uint64_t{0}) / block.size();
        const auto low_bits = static_cast<unsigned>(std::bit_width(mean >> 1));
        out.write_bits(low_bits, 5);
        for (const auto number : block) {
            out.write_unary(number >> low_bits);
            out.write_bits(number & ((1U << low_bits) - 1), low_bits);
        }
    }
    out.align_to_byte();
}

std::vector<std::uint32_t> read_rice_blocks(bit_reader& in, std::uint64_t count) {
    require(count <= in.get_remaining_bits(), "the frame is truncated");
    std::vector<std::uint32_t> numbers(count);
    unsigned low_bits = 0;
    for (std::size_t index = 0; index < count; ++index) {
        if (index % block_size == 0) low_bits = in.read_bits(5);
        const auto high = in.read_unary() << low_bits;
        numbers[index] = narrow_to_uint32(high + in.read_bits(low_bits));
    }
    in.align_to_byte();
    return numbers;
}

void write_layer(bit_writer& out, std::span<const std::uint32_t> codes) {
    std::vector<std::uint32_t> deltas(codes.size());
    std::adjacent_difference(codes.begin(), codes.end(), deltas.begin());
    out.write_varint(codes.size());
    write_rice_blocks(out, deltas);
}

std::vector<std::uint32_t> read_layer(bit_reader& in) {
    auto codes = read_rice_blocks(in, in.read_varint());
    std::uint64_t sum = 0;
    for (auto& code : codes) code = narrow_to_uint32(sum += code);
    return codes;
}

}  // namespace quadscope::protocol
