#include "scenes/data/data_contents.hpp"

#include <atomic>

#include "protocol/frames/frame_header.hpp"
#include "scenes/data/world_bounds.hpp"

namespace quadscope::scenes::data {
namespace {

/// The counter starts at the wall-clock time, so that a page sees a new edition after a server restart.
std::uint64_t generate_edition() {
    static std::atomic last = static_cast<std::uint64_t>(protocol::get_wall_clock_ms());
    return ++last;
}

void fit_world(data_contents& contents) {
    if (contents.extent) {
        contents.world = compute_world_bounds(*contents.extent, contents.items.is_geographic());
        contents.peak_half_side = half_side_of(*contents.extent);
    }
    contents.default_query = compute_default_query(contents.get_all_positions(), contents.world);
}

}  // namespace

data_contents make_data_contents(data_source source, const datasets::dataset& items) {
    const auto shared_source = std::make_shared<data_source>(std::move(source));
    data_contents contents{.source = shared_source, .items = items};
    contents.extent = compute_extent(contents.get_all_positions());
    fit_world(contents);
    if (shared_source->kind != source_kind::live)
        shared_source->trimmed_extent = compute_trimmed_extent(contents.get_all_positions());
    shared_source->edition = generate_edition();
    return contents;
}

void update_extent(data_contents& contents, const box<double>& extent) {
    const bool is_geographic = contents.items.is_geographic();
    contents.extent = extent;
    contents.peak_half_side = std::max(contents.peak_half_side, half_side_of(extent));
    if (!contains(contents.world, extent)) contents.world = grow_world_bounds(contents.world, extent, is_geographic);
    if (is_world_size_adequate(contents.world, extent, is_geographic)) return;
    // A compact, moving group of items also fills little of its world. Refitting would change the world on most
    // updates, so without a contraction only a ratio above `max_world_ratio` triggers it.
    constexpr double min_contraction = 4, max_world_ratio = 0x1p16;
    const bool has_contracted = half_side_of(extent) < contents.peak_half_side / min_contraction;
    if (has_contracted ||
        half_side_of(contents.world) / max_world_ratio > half_side_of(compute_world_bounds(extent, is_geographic)))
        fit_world(contents);
}

}  // namespace quadscope::scenes::data
