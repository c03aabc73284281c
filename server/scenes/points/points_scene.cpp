#include "scenes/points/points_scene.hpp"

#include <cmath>

#include "common/object_pool.hpp"
#include "common/stopwatch.hpp"
#include "scenes/memory_estimate.hpp"
#include "scenes/points/point_generator.hpp"
#include "scenes/points/points_state.hpp"

namespace quadscope::scenes::points {
namespace {

box<double> compute_tour_box(double t) {
    const double x = 0.5 + 0.34 * std::cos(0.31 * t), y = 0.5 + 0.36 * std::sin(0.43 * t);
    return {x - 0.13, y - 0.1, x + 0.13, y + 0.1};
}

distribution parse_distribution(std::string_view name) {
    if (name == "swarms") return distribution::swarms;
    return name == "uniform" ? distribution::uniform : distribution::stacked;
}

/// Every input of an index build.
struct index_inputs {
    point_generator_options points;
    double seconds = 0;
    bool is_tree = true;
    std::uint32_t capacity = 0, max_depth = 0;

    bool operator==(const index_inputs&) const = default;
};

class points_scene final : public planar::planar_scene {
public:
    points_scene(const planar::playback_state& playback, unsigned threads)
        : planar_scene(playback), threads_(threads), generator_(threads) {}

    void configure(const json& params) override {
        requested_.points = {params["count"], parse_distribution(params["distribution"].get<std::string_view>()),
                             params["seed"]};
        requested_.is_tree = params["index"].get<std::string_view>() == "quadtree";
        requested_.capacity = params["capacity"];
        requested_.max_depth =
            params["index"].get<std::string_view>() == "scan" ? 0 : params["max_depth"].get<std::uint32_t>();
        planar_scene::configure(params);
    }

    std::size_t estimate_memory_bytes(unsigned snapshot_count) const override {
        const index_spec spec{requested_.points.count, requested_.capacity, requested_.max_depth};
        std::size_t index_bytes =
            requested_.is_tree ? estimate_point_tree_bytes<float>(spec) : estimate_point_grid_bytes(spec);
        // A grid's scratch buffer holds its largest block, which in this distribution has all points.
        if (!requested_.is_tree && spec.max_depth > 0 && requested_.points.distribution_type == distribution::stacked) {
            index_bytes += spec.item_count * (2 * sizeof(float) + sizeof(std::uint32_t));
        }
        return scene_overhead_bytes + point_generator::get_memory_bytes(requested_.points) +
               snapshot_count * index_bytes;
    }

    std::shared_ptr<const scene_state> compute() override {
        requested_.seconds = playback_.clock.get_seconds();
        if (!latest_ || requested_ != built_) rebuild();
        return std::make_shared<points_state>(latest_, playback_,
                                              get_query_or_default(compute_tour_box(requested_.seconds)));
    }

private:
    void rebuild() {
        // A recycled index would keep the capacity that other settings needed.
        auto previous = built_;
        previous.seconds = requested_.seconds;
        if (previous != requested_) pool_ = {};
        generator_.resize(requested_.points);
        auto points = pool_.acquire();
        common::stopwatch stopwatch;
        generator_.move_to(requested_.seconds);
        points->statistics.step_ns = stopwatch.take_elapsed_ns();
        if (requested_.is_tree) {
            build<point_tree<float>>(*points);
        } else {
            build<point_grid<float>>(*points);
        }
        points->statistics.build_ns = stopwatch.take_elapsed_ns();
        latest_ = std::move(points);
        built_ = requested_;
    }

    template <class Index>
    void build(indexed_points& points) const {
        auto& target = points.index;
        auto& index = std::holds_alternative<Index>(target) ? std::get<Index>(target) : target.emplace<Index>();
        index.configure({.world = box<float>{0, 0, 1, 1},
                         .capacity = requested_.capacity,
                         .max_depth = requested_.max_depth,
                         .threads = threads_});
        index.build(generator_.get_xs(), generator_.get_ys());
        points.tree = std::make_unique<queries::point_index_adapter<Index>>(index, queries::tree_traits{});
        points.statistics.count = index.size();
        points.statistics.shape = index.shape();
    }

    unsigned threads_;
    index_inputs requested_, built_;
    point_generator generator_;
    common::object_pool<indexed_points> pool_;
    std::shared_ptr<const indexed_points> latest_;
};

}  // namespace

scene_descriptor get_descriptor() {
    constexpr std::string_view name = "points";
    auto parameters = planar::make_tree_parameters(
        "Points", {.default_value = 260, .min = 0, .max = 10'000'000, .slider_min = 40}, 7);
    parameters.push_back({"index", "Index", choice_param{{"quadtree", "scan", "grid"}}});
    parameters.push_back({"distribution", "Distribution", choice_param{{"swarms", "uniform", "stacked"}}});
    return {.name = name,
            .id = protocol::scene_id::points,
            .parameters = parameter_table(name, std::move(parameters)),
            .make = [](const scene_quota& quota) { return make_scene({}, quota.thread_count); },
            .file_names = {std::from_range, planar::file_names}};
}

std::unique_ptr<scene> make_scene(const planar::playback_state& playback, unsigned threads) {
    return std::make_unique<points_scene>(playback, threads);
}

}  // namespace quadscope::scenes::points
