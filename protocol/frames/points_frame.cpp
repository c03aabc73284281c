#include "protocol/frames/points_frame.hpp"

#include "protocol/frames/rice_coding.hpp"

namespace quadscope::protocol {
namespace {

constexpr std::uint8_t paused_bit = 1, own_query_bit = 2, density_bit = 4;
constexpr std::array<std::size_t, 4> numbers_by_query_kind{0, 4, 3, 3};

constexpr std::array points_counters{&points_frame::tick,    &points_frame::tick_rate_tenths, &points_frame::count,
                                     &points_frame::nodes,   &points_frame::leaves,           &points_frame::depth,
                                     &points_frame::opened,  &points_frame::checked,          &points_frame::found,
                                     &points_frame::step_ns, &points_frame::build_ns,         &points_frame::query_ns};
constexpr std::array window_fields{&tile_range::x, &tile_range::y, &tile_range::columns, &tile_range::rows};

void write_cells(bit_writer& out, const points_frame& frame) {
    std::array<bool, max_level + 2> parent_touched{frame.query != query_kind::none};
    for (const auto& cell : frame.cells) {
        const unsigned depth = cell.tile.level;
        if (parent_touched[depth]) out.write_bits(cell.touched, 1);
        parent_touched[depth + 1] = cell.touched;
        if (!cell.split) {
            out.write_bits(cell.occupied ? 2 : 0, 2);
        } else if (depth == frame.cell_level) {
            out.write_bits(1 | (cell.levels_below - 1U) << 1, 4);
        } else {
            out.write_bits(1, 1);
        }
    }
    out.align_to_byte();
}

void read_cell(bit_reader& in, points_frame& frame, const tile_id& tile, bool parent_touched) {
    frame_cell cell{.tile = tile};
    cell.touched = parent_touched && in.read_bits(1) != 0;
    cell.split = in.read_bits(1) != 0;
    cell.occupied = cell.split || in.read_bits(1) != 0;
    if (cell.split && tile.level == frame.cell_level)
        cell.levels_below = static_cast<std::uint8_t>(in.read_bits(3) + 1);
    frame.cells.push_back(cell);
    if (!cell.split || cell.levels_below != 0) return;
    for (unsigned index = 0; index < 4; ++index) {
        if (frame.area.overlaps(tile.get_child(index))) read_cell(in, frame, tile.get_child(index), cell.touched);
    }
}

void write_density(bit_writer& out, const frame_density& density) {
    out.write_fixed(static_cast<std::uint8_t>(density.level));
    out.write_fixed(density.least);
    for (const auto value : density.values) out.write_bits(value, 4);
    out.align_to_byte();
}

frame_density read_density(bit_reader& in, const points_frame& frame) {
    frame_density density;
    density.level = in.read_fixed<std::uint8_t>();
    density.least = in.read_fixed<float>();
    require(density.level >= frame.area.tile_level && density.level <= frame.point_level,
            "the density level is outside tile_level to point_level");
    const auto tile_count = frame.area.to_level(density.level).get_tile_count();
    require(tile_count <= max_density_squares, "the density has too many squares");
    density.values.resize(tile_count);
    for (auto& value : density.values) value = static_cast<std::uint8_t>(in.read_bits(4));
    in.align_to_byte();
    return density;
}

void read_window(bit_reader& in, points_frame& frame) {
    auto& area = frame.area;
    area.tile_level = in.read_fixed<std::uint8_t>();
    for (const auto field : window_fields) area.*field = in.read_varint();
    frame.cell_level = in.read_fixed<std::uint8_t>();
    frame.point_level = in.read_fixed<std::uint8_t>();
    require(frame.cell_level <= max_level && frame.point_level <= max_level &&
                frame.point_level - area.tile_level <= max_levels_within_tile,
            "tile_level, cell_level or point_level is out of range");
    const auto tiles_per_side = std::uint64_t{1} << area.tile_level;
    require(area.columns - 1 < max_tiles_across && area.rows - 1 < max_tiles_across &&
                area.x + area.columns <= tiles_per_side && area.y + area.rows <= tiles_per_side,
            "the window is out of range");
}

}  // namespace

bytes encode(const points_frame& frame) {
    bytes body;
    bit_writer out(body);
    out.write_fixed(static_cast<std::uint8_t>((frame.paused ? paused_bit : 0) | (frame.own_query ? own_query_bit : 0) |
                                              (frame.density ? density_bit : 0)));
    for (const auto counter : points_counters) out.write_varint(frame.*counter);
    out.write_fixed(frame.query);
    for (std::size_t index = 0; index < numbers_by_query_kind[static_cast<std::size_t>(frame.query)]; ++index) {
        out.write_fixed(frame.query_numbers[index]);
    }
    out.write_fixed(static_cast<std::uint8_t>(frame.area.tile_level));
    for (const auto field : window_fields) out.write_varint(frame.area.*field);
    out.write_fixed(static_cast<std::uint8_t>(frame.cell_level));
    out.write_fixed(static_cast<std::uint8_t>(frame.point_level));
    write_cells(out, frame);
    for (const auto& layer : frame.layers) write_layer(out, layer);
    if (frame.density) write_density(out, *frame.density);
    return body;
}

points_frame decode_points(std::span<const std::uint8_t> body) {
    bit_reader in(body);
    points_frame frame;
    const auto state = in.read_fixed<std::uint8_t>();
    frame.paused = (state & paused_bit) != 0;
    frame.own_query = (state & own_query_bit) != 0;
    for (const auto counter : points_counters) frame.*counter = in.read_varint();
    const auto kind = in.read_fixed<std::uint8_t>();
    require(kind < numbers_by_query_kind.size(), "the query kind is unknown");
    frame.query = static_cast<query_kind>(kind);
    for (std::size_t index = 0; index < numbers_by_query_kind[kind]; ++index) {
        frame.query_numbers[index] = in.read_fixed<double>();
    }
    read_window(in, frame);
    read_cell(in, frame, tile_id{}, frame.query != query_kind::none);
    in.align_to_byte();
    for (auto& layer : frame.layers) layer = read_layer(in);
    if ((state & density_bit) != 0) frame.density = read_density(in, frame);
    in.require_end();
    return frame;
}

}  // namespace quadscope::protocol
