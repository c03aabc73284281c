#include "scenes/boxes/boxes_scene.hpp"

#include <format>

#include "common/object_pool.hpp"
#include "common/parallel.hpp"
#include "scenes/boxes/box_generator.hpp"
#include "scenes/boxes/boxes_state.hpp"
#include "scenes/memory_estimate.hpp"

namespace quadscope::scenes::boxes {
namespace {

/// A scan of this many takes 200 million tests, which is within the work budget.
constexpr std::uint32_t max_scan_count = 20'000;
constexpr double query_half_size = 50;

void validate_scan_count(const json& values) {
    if (values["strategy"].get<std::string_view>() != "scan" || values["count"] <= max_scan_count) return;
    throw common::request_error(
        common::error_kind::result_too_large,
        std::format("count is limited to {} with the strategy scan, got {}", max_scan_count, values["count"].dump()));
}

/// Every input of the tree except the time.
struct tree_inputs {
    box_generator_options boxes;
    bool is_incremental = true;
    std::uint32_t capacity = 0, max_depth = 0;

    bool operator==(const tree_inputs&) const = default;
};

class boxes_scene final : public planar::planar_scene {
public:
    boxes_scene(const planar::playback_state& playback, unsigned threads) : planar_scene(playback), threads_(threads) {}

    void configure(const json& params) override {
        requested_.boxes = {params["count"], params["seed"], params["large_share"], params["moving_share"]};
        requested_.is_incremental = params["strategy"].get<std::string_view>() == "incremental";
        requested_.capacity = params["capacity"];
        // A tree of one cell tests every box against every other.
        requested_.max_depth =
            params["strategy"].get<std::string_view>() == "scan" ? 0 : params["max_depth"].get<std::uint32_t>();
        planar_scene::configure(params);
    }

    void reset() override {
        planar_scene::reset();
        latest_.reset();
        previous_tick_seconds_.reset();
    }

    void advance(std::uint64_t ticks) override {
        planar_scene::advance(ticks - 1);
        previous_tick_seconds_ = playback_.clock.get_seconds();
        planar_scene::advance(1);
    }

    std::size_t estimate_memory_bytes(unsigned snapshot_count) const override {
        const auto& boxes = requested_.boxes;
        // The children of the smallest cell that can hold a box stay empty, so they never split.
        const index_spec spec{boxes.count, requested_.capacity,
                              std::min(requested_.max_depth, get_max_box_depth(boxes) + 1)};
        const pair_search_spec search{estimate_pair_count(boxes),
                                      requested_.is_incremental && boxes.moving_fraction < 0.34};
        const std::size_t snapshot_bytes =
            estimate_box_snapshot_bytes<float>(spec, search.pair_count) + boxes.count * sizeof(box<float>);
        const std::size_t index_bytes = estimate_box_tree_bytes<float>(spec, search) + snapshot_count * snapshot_bytes;
        // As boxes move, the arrays grow to the largest tree so far.
        return scene_overhead_bytes + boxes.count * box_generator::bytes_per_box + index_bytes * 11 / 10;
    }

    std::shared_ptr<const scene_state> compute() override {
        const bool is_new = !latest_ || requested_ != built_;
        if (is_new) create_tree();
        if (is_new || previous_tick_seconds_) run_tick();
        const double center = generator_->get_side() / 2.0;
        return std::make_shared<boxes_state>(
            latest_, playback_,
            get_query_or_default({center - query_half_size, center - query_half_size, center + query_half_size,
                                  center + query_half_size}));
    }

private:
    void create_tree() {
        latest_.reset();
        // A recycled snapshot would keep the capacity of a larger tree.
        pool_ = {};
        if (!generator_ || requested_.boxes != built_.boxes) generator_.emplace(requested_.boxes);
        built_ = requested_;
        tree_ = box_tree<float>({box<float>{0, 0, generator_->get_side(), generator_->get_side()}, requested_.capacity,
                                 requested_.max_depth});
        handles_ = std::vector<box_handle>();
    }

    void update_tree() {
        const std::uint32_t count = built_.boxes.count;
        if (built_.is_incremental && handles_.size() == count) {
            for (auto id = generator_->get_first_moving_id(); id < count; ++id)
                tree_.update(handles_[id], (*generator_)[id]);
            return;
        }
        tree_.clear();
        handles_.resize(count);
        for (std::uint32_t id = 0; id < count; ++id) handles_[id] = tree_.insert((*generator_)[id], id);
    }

    void run_tick() {
        // If an allocation fails below, `tree_` is unusable, and a null `latest_` makes `compute` start a new one.
        latest_.reset();
        // The statistics are those of one tick, also after a step of many.
        if (const auto before = std::exchange(previous_tick_seconds_, std::nullopt); before && *before != seconds_) {
            generator_->move_to(*before);
            update_tree();
        }
        auto boxes = pool_.acquire();
        const auto before = tree_.counters();
        common::stopwatch stopwatch;
        generator_->move_to(seconds_ = playback_.clock.get_seconds());
        boxes->statistics.step_ns = stopwatch.take_elapsed_ns();
        update_tree();
        boxes->statistics.build_ns = stopwatch.take_elapsed_ns();
        // The search changes nothing that the copy reads.
        common::invoke_in_parallel(
            tree_.size(), threads_, [&] { boxes->pairs.search_tree(tree_); }, [&] { copy_into(*boxes); });
        boxes->set_counter_deltas(before, tree_.counters());
        latest_ = std::move(boxes);
    }

    void copy_into(box_snapshot& boxes) const {
        boxes.owned_boxes.resize(tree_.size());
        for (std::uint32_t id = 0; id < boxes.owned_boxes.size(); ++id) boxes.owned_boxes[id] = (*generator_)[id];
        boxes.copy_from(tree_, boxes.owned_boxes, {.world = {0, 0, generator_->get_side(), generator_->get_side()}});
    }

    unsigned threads_;
    tree_inputs requested_, built_;
    std::optional<box_generator> generator_;
    box_tree<float> tree_;
    std::vector<box_handle> handles_;
    double seconds_ = 0;                           ///< The simulated time of the boxes in `tree_`.
    std::optional<double> previous_tick_seconds_;  ///< The time of the previous tick. Set while a tick is pending.
    common::object_pool<box_snapshot> pool_;
    std::shared_ptr<const box_snapshot> latest_;
};

}  // namespace

scene_descriptor get_descriptor() {
    constexpr std::string_view name = "boxes";
    auto parameters = planar::make_tree_parameters(
        "Boxes", {.default_value = 10'000, .min = 0, .max = 1'000'000, .slider_min = 100}, 8);
    parameters.push_back({"large_share", "Large boxes", number_param{0, 0, 0.1}});
    parameters.push_back({"moving_share", "Moving boxes", number_param{1, 0, 1}});
    parameters.push_back({"strategy", "Strategy", choice_param{{"incremental", "rebuild", "scan"}}});
    return {.name = name,
            .id = protocol::scene_id::boxes,
            .parameters = parameter_table(name, std::move(parameters), validate_scan_count),
            .make = [](const scene_quota& quota) { return make_scene({}, quota.thread_count); },
            .file_names = {std::from_range, planar::file_names}};
}

std::unique_ptr<scene> make_scene(const planar::playback_state& playback, unsigned threads) {
    return std::make_unique<boxes_scene>(playback, threads);
}

}  // namespace quadscope::scenes::boxes
