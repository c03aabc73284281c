#include "scenes/terrain/terrain_scene.hpp"

#include <algorithm>
#include <format>

#include "common/stopwatch.hpp"
#include "scenes/memory_estimate.hpp"

namespace quadscope::scenes::terrain {
namespace {

using common::error_kind;
using common::request_error;

/// In the order of protocol::culling_mode.
constexpr std::array<std::string_view, 3> culling_names{"frustum", "tree_only", "scan"};

heightmap_source make_source(const json& params, const std::shared_ptr<const named_image>& image) {
    return {params["size"], image ? 0 : params["seed"].get<std::uint32_t>(), image};
}

/// Exact, since the factor is a power of two.
pose scale_pose(const pose& camera_pose, double factor) {
    const auto scale_vector = [&](const vector3& v) { return vector3{v.x * factor, v.y * factor, v.z * factor}; };
    return {scale_vector(camera_pose.position), scale_vector(camera_pose.target)};
}

pose read_pose(const protocol::param_reader& params) {
    // At this distance, the view direction keeps a few digits of precision.
    constexpr double min_target_distance = 1e-6;
    const auto to_vector = [](const json& numbers) { return vector3{numbers[0], numbers[1], numbers[2]}; };
    const auto position = to_vector(params["position"]), target = to_vector(params["target"]);
    if (std::hypot(target.x - position.x, target.y - position.y, target.z - position.z) < min_target_distance) {
        params.reject("target", "at least 0.000001 away from position");
    }
    return {position, target};
}

io::height_image read_image(std::string_view png, const scene_quota& quota) {
    const auto [width, height, bits] = io::read_image_header(png);
    if (quota.has_guest_limits && std::max(width, height) > max_guest_size) {
        throw request_error(error_kind::result_too_large,
                            std::format("a PNG is limited to {0} x {0} pixels in a guest room, got {1} x {2}",
                                        max_guest_size, width, height));
    }
    return io::read_height_image(png);
}

loaded_file load_heightmap_file(io::input_file file, const scene_quota& quota) {
    auto image = std::make_shared<const named_image>(
        named_image{file.get_base_name(), read_image(std::exchange(file.bytes, {}), quota)});
    const auto [width, height, bits] = image->pixels.header;
    const auto size = *std::ranges::lower_bound(supported_sizes, std::max(width, height));
    const bool is_resampled = width != size || height != size;
    const auto message = is_resampled
                             ? std::format("{0} x {1} pixels were resampled to {2} x {2} heights", width, height, size)
                             : std::format("{0} x {0} pixels were loaded without resampling", size);
    return {std::make_unique<terrain_scene>(playback_state{.image = std::move(image)}, quota.thread_count),
            {{"size", size}},
            {{"format", "png"},
             {"width", width},
             {"height", height},
             {"bits", bits},
             {"size", size},
             {"resampled", is_resampled},
             {"message", message}}};
}

}  // namespace

void terrain_scene::configure(const json& params) {
    auto source = make_source(params, playback_.image);
    const std::uint32_t seed = params["seed"];
    if (source != source_ || seed != path_seed_) camera_path_.reset();
    source_ = std::move(source);
    path_seed_ = seed;
    const auto* const culling = std::ranges::find(culling_names, params["culling"].get<std::string>());
    requested_.culling = static_cast<protocol::culling_mode>(culling - culling_names.begin());
    requested_.lod_error = params["lod_error"];
    requested_.eye.fov = params["fov"];
    playback_.clock.set_speed(params["speed"]);
}

void terrain_scene::reset() {
    playback_.clock.reset();
    playback_.manual_pose.reset();
}

void terrain_scene::set_camera(const std::optional<pose>& camera_pose) {
    playback_.manual_pose =
        camera_pose ? std::optional(scale_pose(*camera_pose, 1.0 / (source_.size - 1))) : std::nullopt;
}

json terrain_scene::apply_call(std::string_view /*method*/, const protocol::param_reader& params) {
    set_camera(params.has("tour") ? std::nullopt : std::optional(read_pose(params)));
    return json::object();
}

std::size_t terrain_scene::estimate_memory_bytes(unsigned snapshot_count) const {
    const bool has_heightmap = requested_.map && requested_.map->get_source() == source_;
    const std::size_t image_bytes =
        source_.image ? source_.image->pixels.samples.capacity() * sizeof(std::uint16_t) : 0;
    return scene_overhead_bytes + image_bytes +
           (has_heightmap ? heightmap::estimate_memory_bytes(source_.size)
                          : heightmap::estimate_build_bytes(source_.size)) +
           snapshot_count * visibility_result::estimate_memory_bytes(source_.size);
}

void terrain_scene::load_heightmap() {
    prepare();
    camera_path_ = camera_path(requested_.map->get_tree(), requested_.map->get_sea_level(), path_seed_);
}

std::shared_ptr<const scene_state> terrain_scene::compute() {
    if (!camera_path_) load_heightmap();
    common::stopwatch stopwatch;
    const auto& map = *requested_.map;
    const auto camera_pose = playback_.manual_pose ? scale_pose(*playback_.manual_pose, map.get_side())
                                                   : camera_path_->get_pose(playback_.clock.get_seconds());
    requested_.eye = map.make_camera(camera_pose, requested_.eye.fov);
    const auto step_ns = stopwatch.take_elapsed_ns();
    if (!latest_ || latest_->inputs != requested_) {
        // A pooled result would keep the previous heightmap alive.
        const bool has_new_heightmap = latest_ && latest_->inputs.map != requested_.map;
        if (has_new_heightmap) pool_ = {};
        auto visibility = pool_.acquire();
        visibility->compute(requested_);
        latest_ = std::move(visibility);
    }
    return std::make_shared<terrain_state>(latest_, playback_, step_ns);
}

scene_descriptor get_descriptor() {
    constexpr std::string_view name = "terrain";
    const integer_param size{.default_value = 513,
                             .min = supported_sizes.front(),
                             .max = supported_sizes.back(),
                             .log_scale = true,
                             .guest_max = max_guest_size,
                             .values = {supported_sizes.begin(), supported_sizes.end()}};
    std::vector<parameter> parameters{
        {"size", "Size", size},
        {"culling", "Culling", choice_param{{culling_names.begin(), culling_names.end()}}},
        {"lod_error", "Detail error", number_param{2, 0, 16}},
        {"fov", "Field of view", number_param{60, 20, 120}},
    };
    return {.name = name,
            .id = protocol::scene_id::terrain,
            .parameters = parameter_table(name, std::move(parameters)),
            .make = [](const scene_quota& quota) -> std::unique_ptr<scene> {
                return std::make_unique<terrain_scene>(playback_state{}, quota.thread_count);
            },
            .is_slow_to_prepare = true,
            .methods = {"camera.set"},
            .file_names = {"heights.bin"},
            .file_formats = {io::file_format::png},
            .load_file = load_heightmap_file};
}

}  // namespace quadscope::scenes::terrain
