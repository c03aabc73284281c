#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "protocol/frames/any_frame.hpp"
#include "protocol/rpc/json_rpc.hpp"

namespace frame_test {

using namespace quadscope::protocol;

std::vector<std::filesystem::path> list_golden_frames() {
    std::vector<std::filesystem::path> paths;
    for (const auto& entry : std::filesystem::directory_iterator(GOLDEN_DIR)) {
        if (entry.path().extension() == ".bin") paths.push_back(entry.path());
    }
    EXPECT_GE(paths.size(), 5);
    return paths;
}

bytes read_file(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

any_frame decode(std::span<const std::uint8_t> message) {
    const auto scene = decode_header(message).scene;
    return decode_body(scene, message.subspan(sizeof(frame_header)));
}

bytes encode(const any_frame& frame) {
    return std::visit([](const auto& body) { return quadscope::protocol::encode(body); }, frame);
}

/// Returns the column and the row of `code`, computed bit by bit as in the specification.
std::array<std::uint32_t, 2> decode_point_code(std::uint32_t code) {
    std::array<std::uint32_t, 2> position{};
    for (unsigned bit = 0; bit < 32; ++bit) position[bit % 2] |= (code >> bit & 1) << bit / 2;
    return position;
}

json to_golden_json(const points_frame& frame) {
    const auto kind = static_cast<std::size_t>(frame.query);
    const auto numbers = std::span(frame.query_numbers).first(std::array<std::size_t, 4>{0, 4, 3, 3}[kind]);
    json result{
        {"paused", frame.paused},
        {"own_query", frame.own_query},
        {"tick", frame.tick},
        {"tick_rate", frame.tick_rate_tenths},
        {"count", frame.count},
        {"nodes", frame.nodes},
        {"leaves", frame.leaves},
        {"depth", frame.depth},
        {"opened", frame.opened},
        {"checked", frame.checked},
        {"found", frame.found},
        {"step_ns", frame.step_ns},
        {"build_ns", frame.build_ns},
        {"query_ns", frame.query_ns},
        {"query", {{"kind", kind}, {"numbers", std::vector(numbers.begin(), numbers.end())}}},
        {"tile_level", frame.area.tile_level},
        {"window",
         {{"x", frame.area.x}, {"y", frame.area.y}, {"columns", frame.area.columns}, {"rows", frame.area.rows}}},
        {"cell_level", frame.cell_level},
        {"point_level", frame.point_level},
        {"density", nullptr}};
    for (const auto& cell : frame.cells) {
        if (cell.split && cell.levels_below == 0) continue;
        result["cells"].push_back({cell.tile.level, cell.tile.column, cell.tile.row, int{cell.touched},
                                   int{cell.occupied}, cell.levels_below});
    }
    for (const auto& layer : frame.layers) {
        auto& points = result["layers"].emplace_back(json::array());
        for (const auto code : layer) points.push_back(decode_point_code(code));
    }
    if (const auto& density = frame.density) {
        result["density"] = {{"level", density->level}, {"least", density->least}, {"values", density->values}};
    }
    return result;
}

json to_golden_json(const boxes_frame& frame) {
    auto result = to_golden_json(frame.plane);
    result.update({{"side", frame.side},
                   {"pairs", frame.pairs ? json(*frame.pairs) : json()},
                   {"pair_tests", frame.pair_tests},
                   {"relocated", frame.relocated},
                   {"splits", frame.splits},
                   {"merges", frame.merges},
                   {"pairs_ns", frame.pairs_ns}});
    for (const auto& layer : frame.layers) {
        auto& boxes = result["box_layers"].emplace_back(json::array());
        for (std::size_t index = 0; index < layer.corners.size(); ++index) {
            const auto [column, row] = decode_point_code(layer.corners[index]);
            boxes.push_back({column, row, layer.widths[index], layer.heights[index]});
        }
    }
    return result;
}

json to_golden_json(const data_frame& frame) {
    auto result = std::visit([](const auto& items) { return to_golden_json(items); }, frame.items);
    result.update(
        {{"geographic", frame.geographic}, {"world", frame.world}, {"time", frame.time ? json(*frame.time) : json()}});
    return result;
}

/// The golden frames of the 3D scenes have their own directories and tests.
json to_golden_json(const auto& /*frame*/) {
    throw std::logic_error("a golden frame of this scene is in the wrong directory");
}

json decode_to_golden_json(const bytes& message) {
    const auto header = decode_header(message);
    auto result = std::visit([](const auto& frame) { return to_golden_json(frame); }, decode(message));
    result.update({{"version", header.version},
                   {"scene", header.scene},
                   {"flags", header.flags},
                   {"number", header.number},
                   {"time_ms", header.time_ms}});
    return result;
}

TEST(frames, are_written_as_the_specification_says) {
    points_frame frame{.paused = true, .tick = 300, .count = 2, .cell_level = 1, .point_level = 3};
    frame.cells = {{{0, 0, 0}, false, true, true},
                   {{1, 0, 0}, false, false, true},
                   {{1, 1, 0}, false, false, false},
                   {{1, 0, 1}, false, false, false},
                   {{1, 1, 1}, false, true, true, 3}};
    frame.layers[0] = {to_point_code(1, 2), to_point_code(7, 7)};
    // The gaps 9 and 54 have a mean of 31, so k is 4: 00100, then 1 1001, then 0001 0110, lowest bit first.
    const bytes expected{1, 0xac, 2, 0, 2, 0, 0, 0,    0, 0, 0,    0,    0, 0, 0,
                         0, 0,    0, 1, 1, 1, 3, 0x85, 2, 2, 0x64, 0xa2, 1, 0, 0};
    EXPECT_EQ(encode(frame), expected);
    EXPECT_EQ(decode_points(expected), frame);
}

TEST(golden_frames, decode_to_their_json_and_encode_to_their_bytes) {
    for (auto path : list_golden_frames()) {
        SCOPED_TRACE(path);
        const auto message = read_file(path);
        EXPECT_EQ(encode(decode(message)), bytes(message.begin() + sizeof(frame_header), message.end()));
        EXPECT_EQ(decode_to_golden_json(message), json::parse(read_file(path.replace_extension(".json"))));
    }
}

TEST(golden_frames, are_rejected_at_any_other_length) {
    for (const auto& path : list_golden_frames()) {
        auto message = read_file(path);
        for (std::size_t size = 0; size < message.size(); ++size) {
            EXPECT_THROW(decode(std::span(message).first(size)), bad_frame) << path << " truncated to " << size;
        }
        message.push_back(0);
        EXPECT_THROW(decode(message), bad_frame) << path;
    }
}

TEST(golden_frames, with_a_corrupted_byte_are_rejected_or_decode_to_a_valid_frame) {
    std::mt19937 random(1);
    for (const auto& path : list_golden_frames()) {
        const auto message = read_file(path);
        for (std::size_t index = 0; index < std::min<std::size_t>(message.size(), 120); ++index) {
            auto corrupted = message;
            corrupted[index] = static_cast<std::uint8_t>(random());
            try {
                const auto body = encode(decode(corrupted));
                EXPECT_EQ(encode(decode_body(decode_header(corrupted).scene, body)), body);
            } catch (const bad_frame&) {
                continue;
            }
        }
    }
}

TEST(frames, encode_any_deltas_in_bounded_size) {
    points_frame frame{.cells = {frame_cell{}}};
    frame.layers[0] = {0xffffffff};
    frame.layers[1].assign(1000, 7);
    frame.layers[2].assign(15, 0);
    frame.layers[2].push_back(0xffffffff);
    const auto body = encode(frame);
    EXPECT_EQ(decode_points(body), frame);
    EXPECT_LT(body.size(), 300);
}

}  // namespace frame_test
