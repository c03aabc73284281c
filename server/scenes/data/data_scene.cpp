#include "scenes/data/data_scene.hpp"

#include <format>

#include "io/report_json.hpp"
#include "protocol/rpc/text_format.hpp"
#include "scenes/data/world_bounds.hpp"

namespace quadscope::scenes::data {
namespace {

using common::error_kind;
using common::request_error;

constexpr std::int64_t max_depth_limit = 48, guest_max_depth_limit = 20;

/// The default `max_depth`, or more if far outliers would otherwise leave the other items in a few cells.
std::int64_t choose_max_depth(const datasets::geometry_column& items, const box<double>& world,
                              const scene_quota& quota) {
    // The default query is sized from the interquartile range. For uniform items it is two levels below the world.
    const auto get_log2_width = [](const box<double>& b) -> std::int64_t {
        return std::ilogb(std::max(b.x1 / 2 - b.x0 / 2, std::numeric_limits<double>::denorm_min()));
    };
    const auto empty_levels = get_log2_width(world) - get_log2_width(compute_default_query(items, world)) - 2;
    constexpr int tolerated_empty_levels = 5;
    if (empty_levels <= tolerated_empty_levels) return default_max_depth;
    return std::min(default_max_depth + empty_levels, quota.has_guest_limits ? guest_max_depth_limit : max_depth_limit);
}

loaded_file load_item_file(io::input_file file, const scene_quota& quota) {
    auto [items, report] = io::read_items(file, quota.max_items, quota.thread_count);
    std::string().swap(file.bytes);
    const auto file_report = io::serialize_report(report);
    data_source source{.kind = source_kind::file, .name = file.get_base_name(), .report = file_report};
    if (items.get_times() != nullptr) {
        source.series = std::make_shared<const datasets::time_series>(items);
        items = source.series->get_initial_items();
    }
    return {.instance = std::make_unique<data_scene>(quota, make_data_contents(std::move(source), items)),
            .report = file_report};
}

}  // namespace

scene_descriptor get_descriptor() {
    constexpr std::string_view name = "data";
    const integer_param depth{
        .default_value = default_max_depth, .min = 0, .max = max_depth_limit, .guest_max = guest_max_depth_limit};
    return {
        .name = name,
        .id = protocol::scene_id::data,
        .parameters = parameter_table(name, planar::make_tree_parameters(16, depth)),
        .make = [](const scene_quota& quota) -> std::unique_ptr<scene> { return std::make_unique<data_scene>(quota); },
        .methods = {"sim.seek"},
        .file_names = {std::from_range, planar::file_names},
        .file_formats = {io::file_format::csv, io::file_format::geojson, io::file_format::json},
        .load_file = load_item_file};
}

void data_scene::configure(const json& params) {
    capacity_ = params["capacity"];
    max_depth_ = params["max_depth"];
    speed_ = params["speed"];
    planar_scene::configure(params);
}

void data_scene::reset() {
    planar_scene::reset();
    contents_.last_seek.reset();
}

std::shared_ptr<const scene_state> data_scene::compute() {
    if (contents_.source->series) update_playback(*contents_.source->series);
    const tree_settings settings{contents_.world, capacity_, max_depth_};
    const auto shape = get_query_or_default(contents_.default_query);
    if (!cached_index_ || cached_index_->index.items != contents_.items || cached_index_->index.settings != settings) {
        cached_index_ = std::make_shared<cached_index_state>(builder_.build(contents_.items, settings), shape);
    } else if (shape != (cached_index_->query ? std::optional(cached_index_->query->get_shape()) : std::nullopt)) {
        cached_index_ = std::make_shared<cached_index_state>(cached_index_->index, shape);
    }
    return std::make_shared<data_state>(contents_, cached_index_, playback_);
}

void data_scene::update_playback(const datasets::time_series& rows) {
    constexpr double loop_duration = datasets::time_series::loop_seconds;
    const auto playback_start = contents_.last_seek.value_or(seek_position{rows.get_first_time(), 0});
    const double elapsed_seconds = playback_.clock.get_seconds() - playback_start.seconds;
    if (elapsed_seconds == 0) {
        contents_.time = playback_start.time;
    } else {
        const double seconds =
            std::fmod(rows.time_to_fraction(playback_start.time) * loop_duration + elapsed_seconds, loop_duration);
        // The last tick of a loop uses the last time. Otherwise the last rows would never be applied.
        const bool is_last_tick = seconds + speed_ / ticks_per_second >= loop_duration - 1e-9;
        contents_.time = rows.fraction_to_time(is_last_tick ? 1 : seconds / loop_duration);
    }

    const auto end = rows.count_rows_until(*contents_.time);
    if (end == contents_.applied_row_count) return;
    const bool is_forward = end > contents_.applied_row_count;
    auto geometry = copy_geometry(is_forward ? contents_.items : rows.get_initial_items());
    rows.apply_rows(*geometry, is_forward ? contents_.applied_row_count : 0, end);
    contents_.items = contents_.items.with_geometry(std::move(geometry));
    contents_.applied_row_count = end;
}

json data_scene::apply_call(std::string_view /*method*/, const protocol::param_reader& params) {
    const auto& rows = contents_.source->series;
    if (!rows)
        throw request_error(error_kind::unsupported, "sim.seek needs a file that was loaded with the option time");
    const auto& time = params["time"];
    if (time.get<double>() < rows->get_first_time() || time.get<double>() > rows->get_last_time()) {
        params.reject("time", std::format("a number from {} to {}{}", protocol::format_number(rows->get_first_time()),
                                          protocol::format_number(rows->get_last_time()),
                                          rows->has_dates() ? " (milliseconds since 1970)" : ""));
    }
    contents_.last_seek = {time, playback_.clock.get_seconds()};
    return {{"time", time.get<double>()}};
}

json data_scene::suggest_parameters() const {
    // nlohmann::json 3.11.2 leaks an object if an allocation fails in its initializer list.
    auto params = json::object();
    if (!cached_index_ || cached_index_->index.settings.world != contents_.world)
        params["max_depth"] = choose_max_depth(contents_.get_all_positions(), contents_.world, quota_);
    return params;
}

}  // namespace quadscope::scenes::data
