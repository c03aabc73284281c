// The memory estimate of the data scene.
#include <algorithm>
#include <bit>

#include "scenes/boxes/frame_builder.hpp"
#include "scenes/data/data_scene.hpp"
#include "scenes/memory_estimate.hpp"
#include "scenes/points/frame_builder.hpp"

namespace quadscope::scenes::data {
namespace {

/// `index_count` indexes may be alive, each with its own version of the ids.
std::size_t estimate_id_bytes(const data_contents& contents, const std::optional<datasets::id_lookup>& lookup,
                              std::size_t index_count) {
    const auto& ids = contents.items.get_ids();
    // A file's arrays grow while it is read, and keep spare capacity. `replace_items` shares no block with the last
    // list.
    std::size_t bytes = ids.get_file_bytes() * 3 / 2 + index_count * ids.get_block_bytes();
    if (lookup)
        bytes += lookup->bucket_count() * (sizeof(datasets::id_lookup::value_type) + 2) + ids.get_max_text_bytes();
    return bytes;
}

std::size_t get_coordinate_bytes(std::size_t count, bool holds_boxes) {
    return count * (holds_boxes ? sizeof(box<double>) : sizeof(point<double>));
}

/// Each row has coordinates, and a time and an item number in arrays that grew by doubling.
std::size_t estimate_time_series_bytes(const datasets::time_series& series) {
    const std::size_t row_count = series.get_rows().size();
    return get_coordinate_bytes(row_count, series.get_rows().holds_boxes) +
           std::bit_ceil(row_count) * (sizeof(double) + sizeof(std::uint32_t));
}

/// A full cache. Any watcher can fill it, without a change of the scene.
std::size_t estimate_frame_cache_bytes(std::size_t count, std::size_t node_count, bool holds_boxes) {
    // A frame has the cells down to three levels above its point level, and one level less for each `lod_step`.
    const auto get_cell_count = [node_count](unsigned cell_level) {
        return std::min(node_count, (std::size_t{4} << 2 * cell_level) / 3);
    };
    constexpr unsigned min_common_cell_level = 8, max_common_cell_level = 10;
    const std::size_t largest_cell_count = get_cell_count(max_common_cell_level);
    std::size_t cell_count = std::max(cached_index_state::max_uncommon_cell_count, largest_cell_count);
    for (unsigned level = min_common_cell_level; level <= max_common_cell_level; ++level) {
        for (unsigned lod_step = 0; lod_step <= max_lod_level; ++lod_step)
            cell_count += get_cell_count(level - lod_step);
    }
    cell_count = std::min(cell_count, cached_index_state::max_cached_frames * largest_cell_count);

    // A box has a code and two 16-bit sizes, and a point only a code. A density frame is no larger.
    const std::size_t item_bytes = holds_boxes ? std::min(count, boxes::max_boxes_per_frame) * 8
                                               : std::min(count, points::max_points_per_frame) * 4;
    return cell_count * sizeof(protocol::frame_cell) +
           cached_index_state::max_cached_frames * (sizeof(protocol::data_frame) + item_bytes);
}

struct index_size {
    std::size_t snapshot_bytes = 0;  ///< As data_index::get_memory_bytes.
    std::size_t box_tree_bytes = 0;
    std::size_t node_count = 0;
};

index_size estimate_index_size(const index_spec& spec, bool holds_boxes, bool is_update) {
    index_size size{.snapshot_bytes = get_coordinate_bytes(spec.item_count, holds_boxes),
                    .node_count = estimate_node_count(spec)};
    if (holds_boxes) {
        const std::size_t pair_count = get_max_stored_pairs(spec.item_count);
        size.snapshot_bytes += estimate_box_snapshot_bytes<double>(spec, pair_count);
        size.box_tree_bytes = estimate_box_tree_bytes<double>(spec, {pair_count, is_update});
    } else {
        size.snapshot_bytes += estimate_point_tree_bytes<double>(spec);
    }
    return size;
}

}  // namespace

std::size_t data_scene::estimate_memory_bytes(unsigned snapshot_count) const {
    const auto& series = contents_.source->series;
    const bool holds_boxes = contents_.items.get_geometry().holds_boxes;
    const std::size_t count = contents_.get_max_item_count();
    const tree_settings settings{contents_.world, capacity_, max_depth_};
    const data_index* const built =
        cached_index_ && cached_index_->index.items.size() > 0 ? &cached_index_->index : nullptr;
    const bool has_same_settings = built != nullptr && built->settings == settings;
    // A time series builds an index on every tick.
    const bool is_current = has_same_settings && built->items == contents_.items && !series;

    auto size = is_current
                    ? index_size{}
                    : estimate_index_size({count, capacity_, max_depth_}, holds_boxes, has_same_settings || series);
    const std::size_t built_bytes = built != nullptr ? built->get_memory_bytes() : 0;
    if (has_same_settings) {
        size.snapshot_bytes = std::max(size.snapshot_bytes, built_bytes);
        size.node_count = std::max(size.node_count, built->get_index_statistics().shape.nodes);
    }

    // The older indexes that a reader or the object pool may keep alive. A fork starts with one that its builder did
    // not build.
    const auto recent_bytes = builder_.get_recent_index_bytes();
    std::size_t index_bytes = size.snapshot_bytes, index_count = 1;
    for (std::size_t rank = 1; rank < snapshot_count; ++rank) {
        const std::size_t age = std::min(is_current ? rank : rank - 1, recent_bytes.size() - 1);
        const std::size_t older_bytes = age == 0 ? built_bytes : recent_bytes[age];
        index_bytes += series ? std::max(older_bytes, size.snapshot_bytes) : older_bytes;
        index_count += older_bytes > 0 ? 1 : 0;
    }

    return scene_overhead_bytes + index_bytes + std::max(size.box_tree_bytes, builder_.get_box_tree_bytes()) +
           estimate_id_bytes(contents_, lookup_, index_count) + (series ? estimate_time_series_bytes(*series) : 0) +
           estimate_frame_cache_bytes(count, size.node_count, holds_boxes);
}

}  // namespace quadscope::scenes::data
