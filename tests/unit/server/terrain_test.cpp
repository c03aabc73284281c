#include <gtest/gtest.h>
#include <png.h>

#include <cmath>
#include <fstream>
#include <functional>

#include "common/request_error.hpp"
#include "scenes/terrain/terrain_scene.hpp"

namespace terrain_test {

using namespace quadscope;
using namespace quadscope::scenes::terrain;
using protocol::json;
using protocol::terrain_frame;

json make_params(const json& changes) {
    const auto table = get_descriptor().parameters;
    return table.apply_changes(table.get_defaults(), changes, {});
}

terrain_frame compute_frame(scenes::scene& scene) {
    return protocol::decode_terrain(scene.compute()->encode_frame({}, {}));
}

std::string read_golden_file(const std::string& extension) {
    std::ifstream in(GOLDEN_DIR "/terrain/terrain-tour" + extension, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), {}};
}

protocol::bytes read_golden_body() {
    const auto message = read_golden_file(".bin");
    return {message.begin() + sizeof(protocol::frame_header), message.end()};
}

struct png_format {
    int color_type = PNG_COLOR_TYPE_GRAY, bits = 8, interlace = PNG_INTERLACE_NONE;
    double gamma = 0;
};

/// `value(x, y, channel)` is a number of `bits` bits. A palette runs from white down to black.
std::string encode_png(unsigned width, unsigned height, const png_format& format,
                       const std::function<unsigned(unsigned, unsigned, unsigned)>& value) {
    std::string file;
    auto* png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    auto* info = png_create_info_struct(png);
    const auto append = [](png_structp to, png_bytep data, std::size_t size) {
        static_cast<std::string*>(png_get_io_ptr(to))->append(data, data + size);
    };
    png_set_write_fn(png, &file, append, nullptr);
    png_set_IHDR(png, info, width, height, format.bits, format.color_type, format.interlace, 0, 0);
    if (format.gamma != 0) png_set_gAMA(png, info, format.gamma);
    if (format.color_type == PNG_COLOR_TYPE_PALETTE) {
        std::vector<png_color> palette;
        for (png_byte grey = 255; palette.size() < 256; --grey) palette.push_back({grey, grey, grey});
        png_set_PLTE(png, info, palette.data(), 256);
    }
    std::vector<std::vector<png_byte>> rows(height);
    std::vector<png_bytep> pointers;
    const unsigned channels = png_get_channels(png, info);
    for (unsigned y = 0; y < height; ++y) {
        for (unsigned index = 0; index < width * channels; ++index) {
            const auto number = value(index / channels, y, index % channels);
            if (format.bits == 16) rows[y].push_back(static_cast<png_byte>(number >> 8));
            rows[y].push_back(static_cast<png_byte>(number));
        }
        pointers.push_back(rows[y].data());
    }
    png_set_rows(png, info, pointers.data());
    png_write_png(png, info, PNG_TRANSFORM_PACKING, nullptr);
    png_destroy_write_struct(&png, &info);
    return file;
}

std::string make_ramp_png(unsigned width, unsigned height) {
    return encode_png(width, height, {.bits = 16}, [](auto x, auto y, auto) { return 96 * x + 32 * y; });
}

std::string get_load_error(const std::string& png, const scenes::scene_quota& quota = {}) {
    try {
        get_descriptor().load_file({.bytes = png}, quota);
    } catch (const common::request_error& error) {
        return error.what();
    }
    return "loaded";
}

TEST(terrain_frame, golden_frame_decodes_to_its_json_and_encodes_to_its_bytes) {
    const auto frame = protocol::decode_terrain(read_golden_body());
    EXPECT_EQ(protocol::encode(frame), read_golden_body());

    const auto& eye = frame.camera;
    const json fields{{"paused", frame.is_paused},
                      {"touring", frame.is_touring},
                      {"culling", frame.culling},
                      {"side_level", frame.side_level},
                      {"patch_level", frame.patch_level},
                      {"heights_id", frame.heights_id},
                      {"tick", frame.tick},
                      {"tick_rate", frame.tick_rate_tenths},
                      {"cells_kept", frame.cells_kept},
                      {"nodes_tested", frame.nodes_tested},
                      {"patches", frame.patches},
                      {"triangles", frame.triangles},
                      {"cull_ns", frame.cull_ns},
                      {"lod_ns", frame.lod_ns},
                      {"walk_ns", frame.walk_ns},
                      {"scan_ns", frame.scan_ns},
                      {"verdict_levels", frame.verdict_levels},
                      {"camera",
                       {{"position", eye.position},
                        {"target", eye.target},
                        {"up", eye.up},
                        {"fov", eye.fov},
                        {"aspect", eye.aspect},
                        {"near", eye.near_distance},
                        {"far", eye.far_distance}}}};
    const auto golden = json::parse(read_golden_file(".json"));
    for (const auto& [name, value] : fields.items()) EXPECT_EQ(value, golden.at(name)) << name;
    std::vector<std::uint8_t> verdicts;
    for (const auto& node : golden["verdicts"]) verdicts.push_back(node[3]);
    EXPECT_EQ(frame.verdicts, verdicts);
    std::vector<protocol::terrain_patch> patches;
    for (const auto& entry : golden["patch_list"])
        patches.push_back({entry[0], entry[1], entry[2], entry[3], entry[4]});
    EXPECT_EQ(frame.patch_list, patches);
}

TEST(terrain_frame, corrupt_frame_is_rejected_or_decodes_to_a_valid_frame) {
    auto body = read_golden_body();
    for (std::size_t index = 0; index < body.size(); ++index) {
        EXPECT_THROW(protocol::decode_terrain(std::span(body).first(index)), protocol::bad_frame);
        body[index] ^= 0x2d;
        std::optional<terrain_frame> frame;
        try {
            frame = protocol::decode_terrain(body);
        } catch (const protocol::bad_frame&) {
            frame.reset();
        }
        if (frame) {
            EXPECT_EQ(protocol::decode_terrain(protocol::encode(*frame)).patch_list, frame->patch_list);
        }
        body[index] ^= 0x2d;
    }
    body.push_back(0);
    EXPECT_THROW(protocol::decode_terrain(body), protocol::bad_frame);
}

TEST(terrain_frame, maximum_frame_is_under_16000_bytes) {
    terrain_frame frame{.side_level = 12, .patch_level = 5, .tick = 1ULL << 52, .cells_kept = 1 << 24};
    frame.verdicts.resize(terrain_frame::max_verdicts);
    frame.patch_list.assign(128 * 128, {0, 0, 32, true, 5});
    EXPECT_LT(sizeof(protocol::frame_header) + protocol::encode(frame).size(), 15'900);
}

TEST(terrain_scene, frame_has_all_patches_and_truncates_only_verdicts) {
    // Every block of this heightmap intersects the bottom plane of the low camera's frustum.
    io::height_image spikes{{1025, 1025, 8}, std::vector<std::uint16_t>(1025 * 1025)};
    for (std::size_t index = 0; index < spikes.samples.size(); index += 7) spikes.samples[index] = 65'535;
    const auto map = heightmap::get_or_create({1025, 0, std::make_shared<named_image>(named_image{"", spikes})}, 1);
    visibility_result visibility;
    for (const auto mode :
         {protocol::culling_mode::frustum, protocol::culling_mode::tree_only, protocol::culling_mode::scan}) {
        visibility.compute({map, map->make_camera({{0, 100, 512}, {100, 158, 512}}, 60), mode, 2});
        const auto frame = visibility.build_frame(0);
        EXPECT_EQ(protocol::decode_terrain(protocol::encode(frame)), frame);
        EXPECT_EQ(frame.patch_list.size(), visibility.patches.size());
        EXPECT_LT(frame.verdicts.size(), visibility.culled.verdicts.size() + (mode == protocol::culling_mode::frustum));
        EXPECT_LE(frame.verdicts.size(), terrain_frame::max_verdicts);
        EXPECT_LE(visibility.build_frame(2).verdicts.size(), terrain_frame::max_verdicts / 16);
    }
}

TEST(terrain_scene, camera_path_is_smooth_and_above_terrain_and_sea_level) {
    io::height_image walls{{65, 65, 8}, std::vector<std::uint16_t>(65 * 65)};
    for (std::size_t index = 0; index < walls.samples.size(); index += 97) walls.samples[index] = 65'535;
    const auto image = std::make_shared<named_image>(named_image{"", walls});
    for (const auto& source : {heightmap_source{17, 1}, heightmap_source{129, 2}, heightmap_source{257, 3},
                               heightmap_source{65, 0, image}, heightmap_source{257, 0, image}}) {
        const heightmap map(source, 1);
        for (const std::uint32_t seed : {1, 2, 3}) {
            const camera_path path(map.get_tree(), map.get_sea_level(), seed);
            for (int step = 0; step * 0.05 < 1.01 * camera_path::period_seconds; ++step) {
                const double seconds = step * 0.05;
                const auto [x, y, z] = path.get_pose(seconds).position;
                const auto next = path.get_pose(seconds + 0.05).position;
                const height_node below{static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(z), 1};
                ASSERT_TRUE(x > 0 && z > 0 && std::max(x, z) < map.get_side());
                const double floor = map.get_tree().range(below).greatest * map.get_tree().height_scale();
                ASSERT_GT(y, std::max(floor, map.get_sea_level()) + 0.03 * map.get_side());
                ASSERT_LT(std::hypot(next.x - x, next.y - y, next.z - z), 0.003 * map.get_side());
            }
        }
    }
}

TEST(terrain_scene, heightmap_is_independent_of_the_thread_count) {
    const heightmap single_threaded({1025, 7}, 1), multi_threaded({1025, 7}, 2), small({129, 7}, 1), other({129, 8}, 1);
    EXPECT_TRUE(std::ranges::equal(single_threaded.get_tree().samples(), multi_threaded.get_tree().samples()));
    EXPECT_NE(small.get_id(), other.get_id());

    const auto samples = small.get_tree().samples();
    double difference = 0, land_fraction = 0;
    for (std::size_t index = 0; index < samples.size(); ++index) {
        difference +=
            std::abs(samples[index] - single_threaded.get_tree().samples()[index / 129 * 8 * 1025 + index % 129 * 8]);
        land_fraction +=
            samples[index] * small.get_tree().height_scale() > small.get_sea_level() ? 1.0 / (129 * 129) : 0;
    }
    EXPECT_LT(difference / (129 * 129), 1000);
    EXPECT_NEAR(land_fraction, 0.5, 0.2);
}

TEST(terrain_scene, prepared_heightmap_is_reused_and_freed_with_its_last_reference) {
    terrain_scene scene({}, 1);
    const auto params = make_params({{"size", 33}, {"seed", 99}});
    std::weak_ptr<const void> weak_heightmap;
    {
        terrain_scene prepared({}, 1);
        prepared.configure(params);
        prepared.prepare();
        weak_heightmap = heightmap::get_or_create({.size = 33, .seed = 99}, 1);
        EXPECT_EQ(weak_heightmap.use_count(), 1);
        scene.configure(params);
        scene.compute();
    }
    for (int tick = 0; tick < 3; ++tick, scene.advance(1)) scene.compute();
    EXPECT_FALSE(weak_heightmap.expired());
    scene.configure(make_params({{"size", 17}}));
    scene.compute();
    EXPECT_TRUE(weak_heightmap.expired());
}

TEST(terrain_scene, manual_pose_persists_across_fork_and_resize_but_not_reset) {
    terrain_scene scene({}, 1);
    scene.configure(make_params({{"size", 33}}));
    const auto start = compute_frame(scene).camera;
    scene.set_camera(pose{{0.1, 9, 3}, {16, 0, 16}});
    scene.advance(100);
    EXPECT_EQ(compute_frame(scene).camera.position, (std::array{0.1, 9.0, 3.0}));

    const auto copy = scene.compute()->fork({}, /*is_for_watcher=*/false);
    copy->configure(make_params({{"size", 65}}));
    EXPECT_EQ(compute_frame(*copy).camera.position, (std::array{0.2, 18.0, 6.0}));
    scene.reset();
    EXPECT_EQ(compute_frame(scene).camera, start);
}

TEST(height_image, all_greyscale_encodings_decode_to_the_same_heights) {
    for (const int type : {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA,
                           PNG_COLOR_TYPE_PALETTE}) {
        for (const int bits : {1, 4, 8, 16}) {
            if ((bits < 8 && type != PNG_COLOR_TYPE_GRAY) || (bits == 16 && type == PNG_COLOR_TYPE_PALETTE)) continue;
            const unsigned white = (1U << bits) - 1;
            const auto grey = [&](unsigned x, unsigned y) { return (x * 5003 + y * 277) & white; };
            const auto stored = [&](unsigned x, unsigned y, unsigned channel) {
                if (channel == (type == PNG_COLOR_TYPE_GRAY_ALPHA ? 1 : 3)) return x;
                return type == PNG_COLOR_TYPE_PALETTE ? 255 - grey(x, y) : grey(x, y);
            };
            for (const auto& [width, height] : {std::pair(13U, 10U), std::pair(1U, 3U), std::pair(3U, 1U)}) {
                std::vector<std::uint16_t> expected(width * height);
                for (unsigned index = 0; index < expected.size(); ++index) {
                    expected[index] = static_cast<std::uint16_t>(grey(index % width, index / width) * (65'535 / white));
                }
                for (const auto& format : {png_format{type, bits}, png_format{type, bits, PNG_INTERLACE_ADAM7, 0.45}}) {
                    EXPECT_EQ(io::read_height_image(encode_png(width, height, format, stored)).samples, expected)
                        << "type " << type << ", bits " << bits << ", interlace " << format.interlace;
                }
            }
        }
    }
}

TEST(height_image, resamples_20_by_30_to_33_without_shear) {
    const auto loaded = get_descriptor().load_file({.bytes = make_ramp_png(20, 30)}, {});
    EXPECT_EQ(loaded.params["size"], 33);
    EXPECT_EQ(loaded.report["resampled"], true);
    EXPECT_EQ(loaded.report["message"], "20 x 30 pixels were resampled to 33 x 33 heights");
    const auto samples = io::resample(io::read_height_image(make_ramp_png(20, 30)), 33);
    for (std::size_t index = 0; index < samples.size(); ++index) {
        ASSERT_EQ(samples[index], 3 * 19 * (index % 33) + 29 * (index / 33));
    }
    EXPECT_EQ(get_descriptor().load_file({.bytes = make_ramp_png(33, 33)}, {}).report["resampled"], false);
    EXPECT_EQ(get_descriptor().load_file({.bytes = make_ramp_png(1, 1)}, {}).params["size"], 17);
}

TEST(height_image, rejects_an_invalid_file_with_the_reason) {
    const auto expect_contains = [](const std::string& message, const char* part) {
        EXPECT_NE(message.find(part), std::string::npos) << message;
    };
    const auto valid_png = make_ramp_png(20, 30);
    expect_contains(get_load_error(""), "empty");
    expect_contains(get_load_error("x,y\n1,2\n"), "not a PNG");
    // The last 12 bytes are the IEND chunk, which has no image data.
    for (std::size_t size = 1; size < valid_png.size() - 12; ++size)
        expect_contains(get_load_error(valid_png.substr(0, size)), "ends early");
    auto flipped = valid_png;
    flipped[valid_png.size() - 14] ^= 1;
    expect_contains(get_load_error(flipped), "damaged");
    expect_contains(get_load_error(make_ramp_png(4098, 1)), "4098 x 1 pixels, and the limit is 4097 x 4097");
    expect_contains(get_load_error(make_ramp_png(2, 514), {.has_guest_limits = true}),
                    "513 x 513 pixels in a guest room, got 2 x 514");
    const auto with_red_spot = [](unsigned x, unsigned y, unsigned channel) {
        return x == 2 && y == 1 && channel == 0 ? 255 : channel;
    };
    expect_contains(get_load_error(encode_png(4, 4, {PNG_COLOR_TYPE_RGB}, with_red_spot)), "pixel (2, 1) is #ff0102");
}

}  // namespace terrain_test
