// Usage: encode_golden_frames DIRECTORY
// Encodes each NAME.json in and below DIRECTORY with the current encoders, and writes the message to NAME.bin.
#include <filesystem>
#include <fstream>
#include <print>

#include "protocol/frames/any_frame.hpp"
#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::protocol {
namespace {

using json_span = std::span<const json>;

/// Appends the cell at `tile` and its descendants, and removes their entries from `leaves`. The JSON lists only the
/// cells whose children are not sent, so an inner cell counts as touched if one of its children is. Returns whether the
/// cell is touched.
bool append_cells(points_frame& frame, const tile_id& tile, json_span& leaves) {
    if (leaves.empty() || tile.level > frame.cell_level) throw std::runtime_error("cells does not cover the window");
    if (const auto& leaf = leaves.front(); tile == tile_id{leaf.at(0), leaf.at(1), leaf.at(2)}) {
        leaves = leaves.subspan(1);
        frame.cells.push_back({.tile = tile,
                               .touched = leaf.at(3) != 0,
                               .split = leaf.at(5) != 0,
                               .occupied = leaf.at(4) != 0,
                               .levels_below = leaf.at(5)});
        return frame.cells.back().touched;
    }
    const auto cell_index = frame.cells.size();
    frame.cells.push_back({.tile = tile, .split = true, .occupied = true});
    for (unsigned quadrant = 0; quadrant < 4; ++quadrant) {
        const auto child = tile.get_child(quadrant);
        if (frame.area.overlaps(child) && append_cells(frame, child, leaves)) frame.cells[cell_index].touched = true;
    }
    return frame.cells[cell_index].touched;
}

points_frame parse_points_frame(const json& fields) {
    const auto& window = fields.at("window");
    points_frame frame{
        .paused = fields.at("paused"),
        .own_query = fields.at("own_query"),
        .tick = fields.at("tick"),
        .tick_rate_tenths = fields.at("tick_rate"),
        .count = fields.at("count"),
        .nodes = fields.at("nodes"),
        .leaves = fields.at("leaves"),
        .depth = fields.at("depth"),
        .opened = fields.at("opened"),
        .checked = fields.at("checked"),
        .found = fields.at("found"),
        .step_ns = fields.at("step_ns"),
        .build_ns = fields.at("build_ns"),
        .query_ns = fields.at("query_ns"),
        .query = fields.at("query").at("kind"),
        .area = {fields.at("tile_level"), window.at("x"), window.at("y"), window.at("columns"), window.at("rows")},
        .cell_level = fields.at("cell_level"),
        .point_level = fields.at("point_level")};
    const auto& numbers = fields.at("query").at("numbers");
    for (std::size_t index = 0; index < numbers.size(); ++index) frame.query_numbers.at(index) = numbers[index];
    json_span leaves = fields.at("cells").get_ref<const json::array_t&>();
    append_cells(frame, {}, leaves);
    if (!leaves.empty()) throw std::runtime_error("cells has entries outside the window");
    for (std::size_t index = 0; index < frame.layers.size(); ++index) {
        for (const auto& point : fields.at("layers").at(index)) {
            frame.layers[index].push_back(to_point_code(point.at(0), point.at(1)));
        }
    }
    if (const auto& density = fields.at("density"); !density.is_null()) {
        frame.density = {density.at("level"), density.at("least"), density.at("values")};
    }
    return frame;
}

boxes_frame parse_boxes_frame(const json& fields) {
    boxes_frame frame{.side = fields.at("side"),
                      .pair_tests = fields.at("pair_tests"),
                      .relocated = fields.at("relocated"),
                      .splits = fields.at("splits"),
                      .merges = fields.at("merges"),
                      .pairs_ns = fields.at("pairs_ns"),
                      .plane = parse_points_frame(fields)};
    if (const auto& pairs = fields.at("pairs"); !pairs.is_null()) frame.pairs = pairs.get<std::uint64_t>();
    for (std::size_t index = 0; index < frame.layers.size(); ++index) {
        auto& layer = frame.layers[index];
        for (const auto& box : fields.at("box_layers").at(index)) {
            layer.corners.push_back(to_point_code(box.at(0), box.at(1)));
            layer.widths.push_back(box.at(2));
            layer.heights.push_back(box.at(3));
        }
    }
    return frame;
}

data_frame parse_data_frame(const json& fields) {
    data_frame frame{.geographic = fields.at("geographic"), .world = fields.at("world")};
    if (const auto& time = fields.at("time"); !time.is_null()) frame.time = time.get<double>();
    if (fields.contains("box_layers")) {
        frame.items = parse_boxes_frame(fields);
    } else {
        frame.items = parse_points_frame(fields);
    }
    return frame;
}

terrain_frame parse_terrain_frame(const json& fields) {
    const auto& camera = fields.at("camera");
    terrain_frame frame{.is_paused = fields.at("paused"),
                        .is_touring = fields.at("touring"),
                        .culling = fields.at("culling"),
                        .side_level = fields.at("side_level"),
                        .patch_level = fields.at("patch_level"),
                        .heights_id = fields.at("heights_id"),
                        .tick = fields.at("tick"),
                        .tick_rate_tenths = fields.at("tick_rate"),
                        .cells_kept = fields.at("cells_kept"),
                        .nodes_tested = fields.at("nodes_tested"),
                        .patches = fields.at("patches"),
                        .triangles = fields.at("triangles"),
                        .cull_ns = fields.at("cull_ns"),
                        .lod_ns = fields.at("lod_ns"),
                        .walk_ns = fields.at("walk_ns"),
                        .scan_ns = fields.at("scan_ns"),
                        .camera = {camera.at("position"), camera.at("target"), camera.at("up"), camera.at("fov"),
                                   camera.at("aspect"), camera.at("near"), camera.at("far")},
                        .verdict_levels = fields.at("verdict_levels")};
    for (const auto& node : fields.at("verdicts")) frame.verdicts.push_back(node.at(3));
    for (const auto& patch : fields.at("patch_list")) {
        frame.patch_list.push_back({patch.at(0), patch.at(1), patch.at(2), patch.at(3), patch.at(4)});
    }
    return frame;
}

rocks_frame parse_rocks_frame(const json& fields) {
    return {.paused = fields.at("paused"),
            .tick = fields.at("tick"),
            .tick_rate_tenths = fields.at("tick_rate"),
            .rocks = fields.at("rocks"),
            .triangles = fields.at("triangles"),
            .bake_ns = fields.at("bake_ns"),
            .meshes = fields.at("meshes"),
            .seconds = fields.at("seconds"),
            .large_rock = fields.at("large_rock"),
            .stage = fields.at("stage"),
            .morph = fields.at("morph")};
}

bytes encode_body(scene_id scene, const json& fields) {
    switch (scene) {
        case scene_id::points:
            return encode(parse_points_frame(fields));
        case scene_id::boxes:
            return encode(parse_boxes_frame(fields));
        case scene_id::terrain:
            return encode(parse_terrain_frame(fields));
        case scene_id::rocks:
            return encode(parse_rocks_frame(fields));
        case scene_id::data:
            return encode(parse_data_frame(fields));
    }
    throw std::runtime_error(std::format("unknown scene id {}", std::to_underlying(scene)));
}

void encode_file(std::filesystem::path path) {
    const auto fields = json::parse(std::ifstream(path));
    const frame_header header{fields.at("version"), fields.at("scene"), fields.at("flags"), fields.at("number"),
                              fields.at("time_ms")};
    bytes message;
    bit_writer writer(message);
    writer.write_fixed(header);
    writer.append(encode_body(header.scene, fields));

    std::ofstream output(path.replace_extension(".bin"), std::ios::binary);
    output.write(reinterpret_cast<const char*>(message.data()), std::ssize(message));
    if (!output.flush()) throw std::runtime_error("can't write " + path.string());
}

}  // namespace
}  // namespace quadscope::protocol

int main(int argc, char** argv) {
    if (argc != 2) {
        std::println(stderr, "usage: encode_golden_frames DIRECTORY");
        return 2;
    }
    std::filesystem::path path = argv[1];
    try {
        for (const auto& entry : std::filesystem::recursive_directory_iterator(argv[1])) {
            path = entry.path();
            if (path.extension() == ".json") quadscope::protocol::encode_file(path);
        }
    } catch (const std::exception& error) {
        std::println(stderr, "{}: {}", path.string(), error.what());
        return 1;
    }
    return 0;
}
