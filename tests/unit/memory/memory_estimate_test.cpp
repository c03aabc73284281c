// Compares each scene's memory estimate with the bytes that it allocates.
#include <gtest/gtest.h>

#include <format>
#include <random>

#include "allocation_tracker.hpp"
#include "scenes/data/data_scene.hpp"
#include "scenes/registry.hpp"
#include "support/datasets.hpp"

namespace memory_estimate_test {

using namespace quadscope;
using namespace scenes;
using allocation_tracker::get_live_bytes;
using allocation_tracker::get_peak_bytes;

constexpr unsigned snapshot_count = 3;

json get_params(const scene_descriptor& descriptor, const json& changes) {
    return descriptor.parameters.apply_changes(descriptor.parameters.get_defaults(), changes, {});
}

/// Keeps as many states alive as a room does, and measures the bytes allocated since its construction.
class scene_runner {
public:
    void compute_state(scene& target) {
        auto& state = states_[compute_count_++ % snapshot_count];
        state.reset();
        allocation_tracker::reset_peak();
        state = target.compute();
        record_bytes(get_peak_bytes());
    }

    void run_ticks(scene& target, unsigned tick_count) {
        for (; tick_count > 0; --tick_count, target.advance(1)) compute_state(target);
    }

    /// Builds the frames of all common views of the newest state, and then of views with a query of their own.
    void fill_frame_cache() {
        const auto& state = *states_[(compute_count_ - 1) % snapshot_count];
        for (unsigned index = 0; index < data::cached_index_state::max_cached_frames; ++index) {
            const unsigned pixel_count = 1000U << std::min(index / 3, 2U);
            viewport view{pixel_count, pixel_count};
            if (index >= 9) view.own_query = box<double>{0, 0, 1, 1.0 + index};
            state.encode_frame(make_view_key(view, state.summary.world, index < 9 ? index % 3 : 0), {});
            record_bytes(get_live_bytes());
        }
    }

    void record_bytes(std::size_t bytes) { peak_bytes_ = std::max(peak_bytes_, bytes - baseline_bytes_); }
    std::size_t get_measured_bytes() const { return peak_bytes_; }

private:
    std::size_t baseline_bytes_ = get_live_bytes(), peak_bytes_ = 0;
    std::array<std::shared_ptr<const scene_state>, snapshot_count> states_;
    unsigned compute_count_ = 0;
};

std::size_t estimate_without_allocating(const scene& target) {
    allocation_tracker::reset_peak();
    const std::size_t live_bytes = get_live_bytes(), estimate = target.estimate_memory_bytes(snapshot_count);
    EXPECT_EQ(get_peak_bytes(), live_bytes);
    return estimate;
}

void expect_upper_estimate(std::size_t estimate, std::size_t measured, double max_ratio = 1.5) {
    constexpr double tolerance_bytes = 200'000;
    EXPECT_GE(estimate, measured);
    EXPECT_LE(static_cast<double>(estimate), max_ratio * static_cast<double>(measured) + tolerance_bytes);
}

void check_simulated_scene(std::string_view name, const json& changes, double max_ratio = 1.5) {
    SCOPED_TRACE(changes.dump());
    const auto& descriptor = find_scene(name);
    const auto params = get_params(descriptor, changes);
    scene_runner runner;
    const auto target = descriptor.make({});
    allocation_tracker::reset_peak();
    const std::size_t bytes_before_configure = get_live_bytes();
    target->configure(params);
    EXPECT_LT(get_peak_bytes() - bytes_before_configure, 10'000);
    const std::size_t estimate = estimate_without_allocating(*target);
    runner.run_ticks(*target, 2 * snapshot_count);
    if (name == "rocks") {
        // Every viewer requests this file, which stays cached.
        allocation_tracker::reset_peak();
        target->compute()->get_exportable()->export_file("rocks.bin", {});
        runner.record_bytes(get_peak_bytes());
    }
    expect_upper_estimate(estimate, runner.get_measured_bytes(), max_ratio);
}

TEST(memory_estimate, bounds_the_points_scene) {
    check_simulated_scene("points", json::object());
    for (const auto* distribution : {"swarms", "uniform", "stacked"}) {
        for (const auto* index : {"quadtree", "grid", "scan"}) {
            check_simulated_scene("points", {{"count", 200'000}, {"distribution", distribution}, {"index", index}});
        }
        for (const int capacity : {1, 4, 40, 1024}) {
            check_simulated_scene(
                "points",
                {{"count", 50'000}, {"distribution", distribution}, {"capacity", capacity}, {"max_depth", 16}});
        }
    }
}

TEST(memory_estimate, bounds_the_boxes_scene) {
    for (const auto* changes : {
             R"({"count": 0})",
             R"({"count": 600, "large_share": 0.1})",
             R"({"count": 5000, "strategy": "scan"})",
             R"({"count": 10000})",
             R"({"count": 10000, "strategy": "rebuild"})",
             R"({"count": 17000, "capacity": 1, "max_depth": 16})",
             R"({"count": 17000, "capacity": 1024})",
             R"({"count": 20000, "large_share": 0.1})",
             R"({"count": 20000, "moving_share": 0.1})",
             R"({"count": 20000, "moving_share": 0.3, "large_share": 0.01})",
             R"({"count": 70000})",
         }) {
        check_simulated_scene("boxes", json::parse(changes));
    }
    // The estimate includes a full cache of resting pairs, which the tree drops when it overflows.
    check_simulated_scene("boxes", {{"count", 20'000}, {"moving_share", 0.1}, {"large_share", 0.1}}, 2);
}

TEST(memory_estimate, bounds_the_terrain_scene) {
    check_simulated_scene("terrain", {{"size", 17}});
    check_simulated_scene("terrain", {{"size", 257}, {"lod_error", 0}});
    check_simulated_scene("terrain", {{"size", 513}, {"culling", "scan"}});
    check_simulated_scene("terrain", {{"size", 2049}, {"culling", "tree_only"}});
    check_simulated_scene("terrain", {{"size", 2049}, {"lod_error", 0}, {"fov", 120}});
}

TEST(memory_estimate, bounds_the_rocks_scene) {
    for (const int seed : {1, 2, 3}) check_simulated_scene("rocks", {{"seed", seed}});
}

TEST(memory_estimate, bounds_prepare) {
    for (const auto* name : {"terrain", "rocks"}) {
        SCOPED_TRACE(name);
        const auto& descriptor = find_scene(name);
        const auto target = descriptor.make({});
        target->configure(descriptor.parameters.get_defaults());
        const std::size_t estimate = target->estimate_memory_bytes(0);
        allocation_tracker::reset_peak();
        const std::size_t baseline_bytes = get_live_bytes();
        target->prepare();
        expect_upper_estimate(estimate, get_peak_bytes() - baseline_bytes, 2);
    }
}

/// Items with their corner in a square of side 1,000, and ids of `id_length` characters.
datasets::dataset generate_items(std::size_t count, double item_size, std::size_t id_length, unsigned seed) {
    std::mt19937 engine(seed);
    std::uniform_real_distribution<double> coordinate(0, 1000);
    std::vector<datasets::item_id> ids;
    std::vector<box<double>> item_bounds;
    for (std::size_t index = 0; index < count; ++index) {
        const double x = coordinate(engine), y = coordinate(engine);
        ids.emplace_back(std::format("{:0{}}", index, id_length));
        item_bounds.push_back({x, y, x + item_size, y + item_size});
    }
    return support::make_dataset(item_bounds, item_size > 0, std::move(ids));
}

void check_edited_data(std::size_t count, double item_size, std::size_t id_length, const json& changes,
                       double max_ratio = 1.5) {
    SCOPED_TRACE(std::format("{} items of size {}, {}", count, item_size, changes.dump()));
    const auto params = get_params(find_scene("data"), changes);
    scene_runner runner;
    data::data_scene target({});
    target.configure(params);
    support::replace_items(target, generate_items(count, item_size, id_length, 0));
    for (unsigned edit_count = 0; edit_count <= snapshot_count; ++edit_count) {
        SCOPED_TRACE(edit_count);
        if (edit_count > 0) target.update_items(generate_items(count / 100, item_size, id_length, edit_count));
        const std::size_t estimate_before = estimate_without_allocating(target);
        runner.compute_state(target);
        if (edit_count == 0) runner.fill_frame_cache();
        expect_upper_estimate(estimate_before, runner.get_measured_bytes(), max_ratio + 0.5);
        expect_upper_estimate(estimate_without_allocating(target), runner.get_measured_bytes(), max_ratio);
    }
}

TEST(memory_estimate, bounds_edited_points) {
    check_edited_data(20'000, 0, 6, json::object());
    check_edited_data(5000, 0, 200, {{"capacity", 1}});
}

TEST(memory_estimate, bounds_points_that_are_replaced_on_each_tick) {
    const auto params = get_params(find_scene("data"), json::object());
    scene_runner runner;
    data::data_scene target({});
    target.configure(params);
    for (unsigned seed = 0; seed <= snapshot_count; ++seed) {
        support::replace_items(target, generate_items(10'000, 0, 40, seed));
        runner.compute_state(target);
    }
    runner.fill_frame_cache();
    expect_upper_estimate(estimate_without_allocating(target), runner.get_measured_bytes());
}

TEST(memory_estimate, bounds_edited_boxes) {
    check_edited_data(20'000, 5, 6, json::object());
    check_edited_data(5000, 0.01, 6, {{"capacity", 1}});
    check_edited_data(2000, 2000, 6, json::object());
}

void check_loaded_file(const std::string& csv, const io::read_options& options, const json& changes,
                       bool is_evenly_spread) {
    const auto params = get_params(find_scene("data"), changes);
    scene_runner runner;
    const auto loaded = find_scene("data").load_file({.bytes = csv, .name = "items.csv", .options = options}, {});
    loaded.instance->configure(params);
    const std::size_t estimate_before = estimate_without_allocating(*loaded.instance);
    for (unsigned step = 0; step < 2 * snapshot_count; ++step, loaded.instance->advance(290))
        runner.compute_state(*loaded.instance);
    runner.fill_frame_cache();
    if (is_evenly_spread) expect_upper_estimate(estimate_before, runner.get_measured_bytes());
    expect_upper_estimate(estimate_without_allocating(*loaded.instance), runner.get_measured_bytes(),
                          is_evenly_spread ? 1.5 : 4);
}

TEST(memory_estimate, bounds_a_file_and_a_time_series) {
    std::string csv = "id,x,y,time\n";
    const auto points = generate_items(20'000, 0, 1, 0).get_geometry();
    for (std::size_t row = 0; row < points.size(); ++row) {
        csv += std::format("item-{},{},{},{}\n", row, points[row].x0, points[row].y0, row / 100);
    }
    check_loaded_file(csv, {}, json::object(), true);
    check_loaded_file(csv, {.time = "time"}, json::object(), true);
}

TEST(memory_estimate, uses_the_measured_size_of_a_deep_tree) {
    std::string csv = "x,y\n";
    const auto points = generate_items(2000, 0, 1, 0).get_geometry();
    for (const auto [x, y] : std::views::zip(points.xs, points.ys)) csv += std::format("{0},{1}\n{0},{1}\n", x, y);
    check_loaded_file(csv, {}, {{"capacity", 1}, {"max_depth", 48}}, false);
}

}  // namespace memory_estimate_test
