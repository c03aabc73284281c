#include "scenes/terrain/visibility_result.hpp"

#include <algorithm>
#include <bit>

#include "common/stopwatch.hpp"

namespace quadscope::scenes::terrain {
namespace {

using protocol::culling_mode;
using protocol::terrain_frame;

static_assert(static_cast<std::uint8_t>(verdict::split) == terrain_frame::split);

/// The top-down view cannot resolve more levels, and the uniform grid of a full walk would render as solid grey.
constexpr std::size_t max_verdict_levels = 10, max_walk_levels = 6;

std::uint8_t get_level(unsigned width) {
    return static_cast<std::uint8_t>(std::countr_zero(width));
}

}  // namespace

std::size_t visibility_result::estimate_memory_bytes(std::size_t size) {
    // A walk visits every block, and a cull follows the frustum's border down to single cells.
    const std::size_t blocks_across = size / height_tree::block_width;
    return blocks_across * blocks_across * 16 + std::min<std::size_t>(size, 1025) * 512;
}

void visibility_result::compute(const visibility_inputs& requested) {
    inputs = requested;
    const auto& tree = inputs.map->get_tree();
    const frustum view(inputs.eye);
    common::stopwatch stopwatch;
    switch (inputs.culling) {
        case culling_mode::frustum:
            tree.cull(view, culled);
            break;
        case culling_mode::tree_only:
            tree.walk(culled);
            break;
        case culling_mode::scan:
            tree.scan(view, culled);
            break;
    }
    cull_ns = stopwatch.take_elapsed_ns();

    const auto root = tree.root();
    const bool keeps_all = culled.cells_kept == std::uint64_t{root.width} * root.width;
    const auto kept = keeps_all ? std::span(&root, 1) : std::span<const height_node>(culled.kept);
    const detail_options detail{.pixel_error = inputs.lod_error,
                                .widest_culled = std::max(root.width / 8U, 2 * tree.patch_cells())};
    tree.select_patches(inputs.eye, kept, detail, patches);
    drawn_patches = triangles = 0;
    for (const auto& entry : patches) {
        if (!entry.is_drawn) continue;
        ++drawn_patches;
        triangles += tree.triangle_count(entry);
    }
    lod_ns = stopwatch.take_elapsed_ns();
}

terrain_frame visibility_result::build_frame(unsigned lod_level) const {
    const auto& [map, eye, culling, lod_error] = inputs;
    terrain_frame frame{.culling = culling,
                        .side_level = get_level(map->get_tree().root().width),
                        .patch_level = get_level(map->get_tree().patch_cells()),
                        .heights_id = map->get_id(),
                        .cells_kept = culled.cells_kept,
                        .nodes_tested = culled.nodes_tested,
                        .patches = drawn_patches,
                        .triangles = triangles,
                        .cull_ns = cull_ns,
                        .lod_ns = lod_ns,
                        .walk_ns = map->get_walk_ns(),
                        .scan_ns = map->get_scan_ns(),
                        .camera = {to_array(eye.position), to_array(eye.target), to_array(eye.up()), eye.fov,
                                   eye.aspect, eye.near_distance, eye.far_distance}};

    const auto& ends = culled.level_ends;
    const auto levels_within_limit =
        std::ranges::upper_bound(ends, terrain_frame::max_verdicts >> 2 * lod_level) - ends.begin();
    const auto levels = std::min<std::size_t>(
        levels_within_limit, culling == culling_mode::tree_only ? max_walk_levels : max_verdict_levels);
    frame.verdict_levels = static_cast<std::uint8_t>(levels);
    frame.verdicts.resize(ends[levels - 1]);
    std::ranges::transform(std::span(culled.verdicts).first(frame.verdicts.size()), frame.verdicts.begin(),
                           [](verdict value) { return static_cast<std::uint8_t>(value); });

    frame.patch_list.reserve(patches.size());
    for (const auto& [node, is_drawn, stitched] : patches) {
        frame.patch_list.push_back({node.col, node.row, node.width, is_drawn, stitched});
    }
    return frame;
}

}  // namespace quadscope::scenes::terrain
