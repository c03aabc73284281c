#include "scenes/terrain/terrain_state.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "common/stopwatch.hpp"
#include "protocol/rpc/text_format.hpp"
#include "scenes/terrain/terrain_scene.hpp"

namespace quadscope::scenes::terrain {
namespace {

using common::error_kind;
using common::request_error;

std::uint32_t read_file_size(const query_parameters& params) {
    std::uint32_t requested = supported_sizes.back();
    for (const auto& [name, value] : params) {
        if (name != "size") {
            throw request_error(error_kind::invalid_argument,
                                std::format("heights.bin has no parameter {}; it takes size", protocol::quote(name)));
        }
        const auto* const size =
            std::ranges::find(supported_sizes, value, [](auto candidate) { return std::to_string(candidate); });
        if (size == supported_sizes.end()) {
            throw request_error(error_kind::invalid_argument,
                                std::format("size must be one of {}, got {}",
                                            protocol::join_values(supported_sizes, ", "), protocol::quote(value)));
        }
        requested = *size;
    }
    return requested;
}

}  // namespace

terrain_state::terrain_state(std::shared_ptr<const visibility_result> visibility, playback_state playback,
                             std::uint64_t step_ns)
    : scene_state({.world = {0, 0, visibility->inputs.map->get_side(), visibility->inputs.map->get_side()},
                   .is_touring = !playback.manual_pose,
                   .holds_user_data = playback.image != nullptr,
                   .shows_user_data = playback.image != nullptr}),
      visibility_(std::move(visibility)),
      map_(*visibility_->inputs.map),
      playback_(std::move(playback)),
      step_ns_(step_ns) {}

json terrain_state::get_description(bool is_controller) const {
    const auto& tree = map_.get_tree();
    const auto [minimum, maximum] = tree.range(tree.root());
    json terrain{{"size", tree.size()},
                 {"height_scale", tree.height_scale()},
                 {"heights_id", map_.get_id()},
                 {"min_height", minimum * tree.height_scale()},
                 {"max_height", maximum * tree.height_scale()},
                 {"sea_level", map_.get_sea_level()},
                 {"image", nullptr}};
    if (get_image()) {
        const auto [width, height, bits] = get_image()->pixels.header;
        const auto name = is_controller && !playback_.is_image_name_hidden ? json(get_image()->name) : json();
        terrain["image"] = {{"name", name}, {"width", width}, {"height", height}, {"bits", bits}};
    }
    return {{"terrain", std::move(terrain)}};
}

json terrain_state::get_statistics() const {
    return {{"cells", static_cast<std::uint64_t>(map_.get_side() * map_.get_side())},
            {"cells_kept", visibility_->culled.cells_kept},
            {"nodes_tested", visibility_->culled.nodes_tested},
            {"patches", visibility_->drawn_patches},
            {"triangles", visibility_->triangles},
            {"cull_us", common::to_microseconds(visibility_->cull_ns)},
            {"lod_us", common::to_microseconds(visibility_->lod_ns)},
            {"walk_us", common::to_microseconds(map_.get_walk_ns())},
            {"scan_us", common::to_microseconds(map_.get_scan_ns())},
            {"step_us", common::to_microseconds(step_ns_)},
            {"build_us", common::to_microseconds(visibility_->lod_ns)},
            {"query_us", common::to_microseconds(visibility_->cull_ns)}};
}

void terrain_state::write_snapshot(protocol::json_writer& writer) const {
    const auto& tree = map_.get_tree();
    if (tree.size() > max_snapshot_size) {
        throw request_error(error_kind::result_too_large,
                            std::format("a snapshot is limited to terrain of size {}, and the room has {}",
                                        max_snapshot_size, tree.size()));
    }
    const auto& eye = visibility_->inputs.eye;
    const json camera_json{{"position", to_array(eye.position)},
                           {"target", to_array(eye.target)},
                           {"up", to_array(eye.up())},
                           {"fov", eye.fov},
                           {"aspect", eye.aspect},
                           {"near", eye.near_distance},
                           {"far", eye.far_distance}};
    const auto to_triple = [](const auto& block) { return std::array{block.col, block.row, block.width}; };
    const auto to_height = [&](std::uint16_t sample) { return sample * tree.height_scale(); };
    writer.write_member("size", tree.size()).write_member("camera", camera_json);
    writer.write_member("kept", visibility_->culled.kept | std::views::transform(to_triple));
    writer.write_member("heights", tree.samples() | std::views::transform(to_height));
}

protocol::bytes terrain_state::encode_frame(const view_key& key, const room_status& status) const {
    auto frame = visibility_->build_frame(key.lod_level);
    frame.is_paused = status.paused;
    frame.is_touring = summary.is_touring;
    frame.tick = status.tick;
    frame.tick_rate_tenths = status.get_tick_rate_tenths();
    return protocol::encode(frame);
}

served_file terrain_state::export_file(std::string_view /*name*/, const query_parameters& params) const {
    const auto size = std::min(read_file_size(params), map_.get_tree().size());
    return served_file{"application/octet-stream", std::format(R"("{:016x}-{}")", map_.get_hash(), size),
                       map_.encode_file(size)};
}

std::unique_ptr<scene> terrain_state::fork(const scene_quota& quota, bool is_for_watcher) const {
    if (get_image() && quota.has_guest_limits && map_.get_tree().size() > max_guest_size) {
        throw request_error(
            error_kind::result_too_large,
            std::format("a guest room's terrain is limited to size {}, and this room's image has size {}",
                        max_guest_size, map_.get_tree().size()));
    }
    auto playback = playback_;
    playback.is_image_name_hidden |= is_for_watcher;
    return std::make_unique<terrain_scene>(std::move(playback), quota.thread_count);
}

}  // namespace quadscope::scenes::terrain
