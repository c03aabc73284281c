#include "protocol/frames/terrain_frame.hpp"

namespace quadscope::protocol {
namespace {

constexpr unsigned terrain_paused_bit = 1, touring_bit = 2;
constexpr unsigned x_edges = 3, z_edges = 12;

constexpr std::array terrain_counters{
    &terrain_frame::tick,    &terrain_frame::tick_rate_tenths, &terrain_frame::cells_kept, &terrain_frame::nodes_tested,
    &terrain_frame::patches, &terrain_frame::triangles,        &terrain_frame::cull_ns,    &terrain_frame::lod_ns,
    &terrain_frame::walk_ns, &terrain_frame::scan_ns};

/// Writes the node of size `width` that starts at the first patch of `remaining`, and removes its patches from
/// `remaining`.
void write_patches(bit_writer& out, unsigned width, unsigned min_width, std::span<const terrain_patch>& remaining) {
    const auto first = remaining.front();
    if (width > min_width) out.write_bits(first.width < width, 1);
    if (first.width < width) {
        for (int quadrant = 0; quadrant < 4; ++quadrant) write_patches(out, width / 2, min_width, remaining);
        return;
    }
    out.write_bits(first.is_drawn, 1);
    out.write_bits((first.stitched & x_edges) != 0, 1);
    out.write_bits((first.stitched & z_edges) != 0, 1);
    remaining = remaining.subspan(1);
}

void read_patches(bit_reader& in, unsigned col, unsigned row, unsigned width, terrain_frame& frame) {
    if (width > 1U << frame.patch_level && in.read_bits(1) != 0) {
        const unsigned half = width / 2;
        for (unsigned quadrant = 0; quadrant < 4; ++quadrant) {
            read_patches(in, col + (quadrant & 1) * half, row + (quadrant >> 1) * half, half, frame);
        }
        return;
    }
    const bool is_drawn = in.read_bits(1) != 0;
    const unsigned x_edge_flags = in.read_bits(1) * ((col & width) == 0 ? 1 : 2);
    const unsigned z_edge_flags = in.read_bits(1) * ((row & width) == 0 ? 4 : 8);
    frame.patch_list.push_back({static_cast<std::uint16_t>(col), static_cast<std::uint16_t>(row),
                                static_cast<std::uint16_t>(width), is_drawn,
                                static_cast<std::uint8_t>(x_edge_flags + z_edge_flags)});
}

void read_verdicts(bit_reader& in, terrain_frame& frame) {
    frame.verdict_levels = in.read_fixed<std::uint8_t>();
    require(frame.verdict_levels >= 1 && frame.verdict_levels <= frame.side_level + 1,
            "verdict_levels is outside 1 to side_level + 1");
    std::size_t count = 1;
    for (unsigned level = 0; level < frame.verdict_levels; ++level) {
        std::size_t child_count = 0;
        for (; count > 0; --count) {
            frame.verdicts.push_back(static_cast<std::uint8_t>(in.read_bits(2)));
            if (frame.verdicts.back() == terrain_frame::split) child_count += 4;
        }
        count = child_count;
    }
    in.align_to_byte();
}

}  // namespace

bytes encode(const terrain_frame& frame) {
    bytes body;
    bit_writer out(body);
    out.write_fixed(
        static_cast<std::uint8_t>((frame.is_paused ? terrain_paused_bit : 0) | (frame.is_touring ? touring_bit : 0)));
    out.write_fixed(frame.culling);
    out.write_fixed(frame.side_level);
    out.write_fixed(frame.patch_level);
    out.write_fixed(frame.heights_id);
    for (const auto counter : terrain_counters) out.write_varint(frame.*counter);
    out.write_fixed(frame.camera);
    out.write_fixed(frame.verdict_levels);
    for (const auto verdict : frame.verdicts) out.write_bits(verdict, 2);
    out.align_to_byte();
    std::span patches = frame.patch_list;
    write_patches(out, 1U << frame.side_level, 1U << frame.patch_level, patches);
    out.align_to_byte();
    return body;
}

terrain_frame decode_terrain(std::span<const std::uint8_t> body) {
    bit_reader in(body);
    const auto state = in.read_fixed<std::uint8_t>();
    terrain_frame frame{.is_paused = (state & terrain_paused_bit) != 0,
                        .is_touring = (state & touring_bit) != 0,
                        .culling = in.read_fixed<culling_mode>(),
                        .side_level = in.read_fixed<std::uint8_t>(),
                        .patch_level = in.read_fixed<std::uint8_t>(),
                        .heights_id = in.read_fixed<std::uint32_t>()};
    require(frame.culling <= culling_mode::scan, "the culling mode is unknown");
    const int patch_depth = frame.side_level - frame.patch_level;
    require(frame.patch_level >= 2 && frame.patch_level <= 5 && patch_depth >= 2 && patch_depth <= 7,
            "side_level or patch_level is out of range");
    for (const auto counter : terrain_counters) frame.*counter = in.read_varint();
    frame.camera = in.read_fixed<terrain_camera>();
    read_verdicts(in, frame);
    read_patches(in, 0, 0, 1U << frame.side_level, frame);
    in.align_to_byte();
    in.require_end();
    return frame;
}

}  // namespace quadscope::protocol
