// The ranking is tested on a simulated clock. The real indexes are only tested for equal query results.
#include <gtest/gtest.h>

#include <limits>
#include <ranges>
#include <support/point_sets.hpp>

#include "tuner/index_tuner.hpp"
#include "tuner/text_report.hpp"

namespace tuner_test {

using namespace quadscope;
using namespace quadscope::tuner;
using id_list = std::vector<std::uint32_t>;

constexpr budget test_budget{.max_points = 400,
                             .max_boxes = 400,
                             .max_paired_items = 100,
                             .batch_seconds = 5e-5,
                             .cpu_seconds = 1e3,
                             .wall_seconds = 1e3};

geometry_column make_uniform_points(std::size_t count) {
    auto points = support::make_points<double>(support::distribution::uniform, count);
    return {std::move(points.xs), std::move(points.ys)};
}

result run_to_completion(index_tuner run) {
    while (run.run_step()) {
    }
    return run.finish();
}

/// A machine on which each candidate takes the microseconds that `cost` gives, times noise.
struct simulated_machine {
    std::function<timing(const candidate&)> cost;
    double jitter = 0;
    std::function<bool(const candidate&)> returns_wrong_ids = [](const candidate&) { return false; };
    support::random_source random{1};
    double now = 0, load = 1;

    class index final : public benchmark_target {
    public:
        index(simulated_machine& machine, const candidate& config) : machine_(machine), config_(config) {
            // Simulates occasional changes of system load, and spikes from cache eviction.
            auto& generator = machine.random;
            if (machine.jitter > 0 && generator.below(20) == 0) machine.load = generator.uniform(1, 2);
            const double spike = machine.jitter > 0 && generator.below(10) == 0 ? 3 : 1;
            const double seconds = 1e-6 * machine.load * spike * (1 + generator.uniform(0, machine.jitter));
            cost_ = {machine.cost(config).build * seconds, machine.cost(config).query * seconds};
        }
        void build() override { machine_.now += cost_.build; }
        void query(const point<double>& /*center*/, id_list& ids) override {
            machine_.now += cost_.query;
            ids = {1, machine_.returns_wrong_ids(config_) ? 3U : 2U};
        }
        std::size_t get_memory_bytes() const override { return 1000; }
        tree_shape shape() const override {
            return {.nodes = config_.capacity, .depth = config_.capacity > 0 ? 2U : 0U};
        }

    private:
        simulated_machine& machine_;
        candidate config_;
        timing cost_;
    };

    result tune(std::uint64_t queries, const budget& time_budget = test_budget, std::size_t items = 100) {
        const tuner_dependencies dependencies{
            [this] { return now; },
            [this](const candidate& config, const workload&) -> std::unique_ptr<benchmark_target> {
                return std::make_unique<index>(*this, config);
            }};
        return run_to_completion({make_uniform_points(items), {.queries = queries}, time_budget, dependencies});
    }
};

/// Trees are best at capacity 256, and 12 % slower for each doubling or halving.
timing get_default_cost(const candidate& config) {
    if (config.index == index_kind::scan) return {60, 50};
    if (config.index == index_kind::grid) return {500, 4.0 + std::log2(config.capacity)};
    const double factor = 1 + 0.12 * std::abs(std::log2(config.capacity / 256.0));
    return {200 * factor, 5 * factor};
}

const measurement& find_measurement(const result& results, const candidate& config) {
    return *std::ranges::find(results.candidates, config, &measurement::config);
}

#define EXPECT_CONTAINS(text, part) EXPECT_NE((text).find(part), std::string::npos) << (text)

TEST(index_tuner, selects_the_best_candidate_for_the_query_count) {
    simulated_machine machine{get_default_cost};
    EXPECT_EQ(format_verdict(machine.tune(1)),
              "A scan wins, with 110 µs for a rebuild and 1 query. The best tree, a quadtree of capacity 256, takes "
              "86 % longer.");
    EXPECT_EQ(format_verdict(machine.tune(100)),
              "A quadtree of capacity 256 wins, with 700 µs for a rebuild and 100 queries. The library's default takes "
              "17 % longer.");
    EXPECT_EQ(format_verdict(machine.tune(10'000)),
              "A grid of capacity 1 wins, with 40.5 ms for a rebuild and 10000 queries. The best tree, a quadtree of "
              "capacity 256, takes 24 % longer.");
}

TEST(index_tuner, reports_candidates_within_noise) {
    simulated_machine machine{[](const candidate& config) {
        return config == candidate{index_kind::grid, 4, 12} ? timing{202, 5.05} : get_default_cost(config);
    }};
    const auto results = machine.tune(100);
    EXPECT_EQ(std::ranges::count(results.candidates, true, &measurement::is_within_noise), 1);
    EXPECT_CONTAINS(format_verdict(results), "Within noise of the winner: a grid of capacity 4.");
}

TEST(index_tuner, finds_the_best_under_noise_and_drops_slow_candidates) {
    for (std::uint32_t seed = 0; seed < 10; ++seed) {
        simulated_machine machine{.cost = get_default_cost, .jitter = 0.2, .random = support::random_source(seed)};
        const auto results = machine.tune(100);
        EXPECT_EQ(describe_candidate(results.get_best().config), "a quadtree of capacity 256") << seed;
        EXPECT_GE(results.get_best().rounds, 30) << seed;
        EXPECT_EQ(find_measurement(results, {}).rounds, 1) << seed;
    }
}

TEST(index_tuner, corrects_for_slow_rounds) {
    timing_statistics statistics(0);
    statistics.add_round(std::vector<timing_sample>{{0, {100, 1}}, {1, {110, 1}}, {2, {120, 1}}, {3, {130, 1}}});
    for (int round = 0; round < 5; ++round) {
        statistics.add_round(std::vector<timing_sample>{{0, {200, 1}}, {1, {220, 1}}, {2, {240, 1}}});
    }
    EXPECT_EQ(statistics.compute_ranking(), (std::vector<std::size_t>{0, 1, 2, 3}));
    EXPECT_DOUBLE_EQ(statistics.estimate_total(3), 260);
}

TEST(index_tuner, noise_margin_grows_with_the_deviation) {
    for (const double deviation : {1.0, 20.0}) {
        timing_statistics statistics(0);
        for (const double sign : {0, 1, -1, 1, -1}) {
            statistics.add_round(std::vector<timing_sample>{
                {0, {100, 1}}, {1, {110 + sign * deviation, 1}}, {2, {200, 1}}, {3, {300, 1}}});
        }
        EXPECT_EQ(statistics.is_within_noise(1, 0), deviation > 1);
    }
}

TEST(index_tuner, throws_if_query_results_differ) {
    simulated_machine machine{.cost = get_default_cost,
                              .returns_wrong_ids = [](const auto& config) { return config.capacity == 512; }};
    try {
        machine.tune(100);
        FAIL();
    } catch (const std::logic_error& error) {
        EXPECT_CONTAINS(std::string(error.what()), "a quadtree of capacity 512 found different items");
    }
}

TEST(index_tuner, measures_each_index_kind_and_reports_skips_on_timeout) {
    simulated_machine machine{get_default_cost};
    auto time_budget = test_budget;
    time_budget.cpu_seconds = 1e-9;
    const auto results = machine.tune(100, time_budget);
    EXPECT_EQ(results.candidates.size(), 3);
    EXPECT_EQ(results.get_best().config, get_default_candidate(false));
    EXPECT_EQ(results.get_best().rounds, 4);
    EXPECT_CONTAINS(format_text_report(results, ""), "lack of time");
}

TEST(index_tuner, scales_a_sample_up_to_all_items) {
    simulated_machine machine{get_default_cost};
    const auto results = machine.tune(100, test_budget, 6400);
    const double scale = 6400.0 / static_cast<double>(results.measured_items);
    EXPECT_NEAR(scale, 16, 0.2);
    const auto tree = find_measurement(results, {index_kind::quadtree, 256, unlimited_depth});
    EXPECT_NEAR(tree.build_us, 200 * scale, 0.01);
    EXPECT_NEAR(tree.query_us, 5, 0.01);
    EXPECT_NEAR(find_measurement(results, {}).query_us, 50 * scale, 0.01);
    EXPECT_CONTAINS(format_text_report(results, ""), "estimates");
}

double compute_mean_hits(const workload& load) {
    const auto scan = make_benchmark_target({}, load);
    scan->build();
    id_list ids;
    for (std::size_t i = 0; i < 200; ++i) scan->query(load.query_centers[i], ids);
    return static_cast<double>(ids.size()) / 200;
}

TEST(index_tuner, default_queries_find_about_ten_items_with_and_without_sampling) {
    auto boxes = make_uniform_points(16'000);
    boxes.convert_to_boxes();
    for (auto& bounds : boxes.boxes) bounds = {bounds.x0, bounds.y0, bounds.x0 + 0.02, bounds.y0 + 0.02};
    for (const std::size_t max_items : {16'000, 1000}) {
        const auto load = make_workload(make_uniform_points(16'000), {}, max_items);
        EXPECT_EQ(load.queries, 1600);
        EXPECT_NEAR(load.query_size, 0.025, 0.004);
        EXPECT_NEAR(compute_mean_hits(load), 11, 3);
        // Those within 0.04 x 0.04, and the box itself.
        EXPECT_NEAR(compute_mean_hits(make_workload(boxes, {.query_size = 0.02}, max_items)), 26, 3);
    }
}

TEST(index_tuner, sampling_keeps_an_outlier) {
    auto points = make_uniform_points(16'000);
    points.ys[1234] = -1e9;
    const auto load = make_workload(points, {}, 100);
    EXPECT_LE(load.items.size(), 104);
    EXPECT_EQ(std::ranges::min(load.items.ys), -1e9);
}

TEST(index_tuner, a_box_across_longitude_180_is_unwrapped) {
    EXPECT_EQ(make_workload({.boxes = {{170.1, 0, -170, 4.9}}, .holds_boxes = true}, {}, 10).world,
              (box<double>{170, 0, 190, 5}));
}

TEST(index_tuner, real_indexes_agree_on_extreme_values) {
    constexpr double huge = std::numeric_limits<double>::max(), tiny = std::numeric_limits<double>::denorm_min();
    const std::vector<std::vector<double>> value_sets{
        {7}, {-huge, huge}, {0, tiny, -tiny, 3 * tiny}, {-huge, -1e300, -1, 0, tiny, 1e-300, 0.1, 1e17, huge}};
    support::random_source random(3);
    for (const auto& values : value_sets) {
        for (const std::size_t count : {1, 500}) {
            geometry_column boxes{.holds_boxes = true}, points;
            const auto pick_value = [&] { return values[random.below(values.size())]; };
            for (std::size_t id = 0; id < count; ++id) {
                const auto [x0, x1] = std::minmax({pick_value(), pick_value()});
                const auto [y0, y1] = std::minmax({pick_value(), pick_value()});
                boxes.push_back({x0, y0, x1, y1});
                points.push_back({x0, y1, x0, y1});
            }
            for (const auto& [input, kind] : std::views::cartesian_product(
                     std::array{boxes, points}, std::array{query_kind::box, query_kind::radius, query_kind::nearest})) {
                // A clock with large steps keeps the batches small, and avoids repeated builds.
                const auto results = run_to_completion(
                    {input, {.kind = kind}, test_budget, {[now = 0.0]() mutable { return now += 1e-4; }}});
                EXPECT_EQ(results.items, count);
                EXPECT_EQ(results.skipped, 0);
                EXPECT_GE(results.hits, 1);
                EXPECT_TRUE(std::isfinite(results.query_size) &&
                            (results.query_size > 0) == (kind != query_kind::nearest));
            }
        }
    }
}

TEST(index_tuner, each_workload_finds_the_hits_of_a_scan) {
    auto points = make_uniform_points(100), boxes = points;
    boxes.convert_to_boxes();
    for (auto& bounds : boxes.boxes) bounds = {bounds.x0, bounds.y0, bounds.x0 + 0.1, bounds.y0 + 0.1};
    double point_pair_count = 0, box_pair_count = 0;
    for (std::uint32_t first = 0; first < points.size(); ++first) {
        for (auto second = first + 1; second < points.size(); ++second) {
            point_pair_count += touches(circle<double>{center_of(points[first]), 0.1}, points[second]) ? 1 : 0;
            box_pair_count += touches(boxes[first], boxes[second]) ? 1 : 0;
        }
    }
    const auto count_hits = [](const geometry_column& items, const request& requested) {
        return run_to_completion({items, requested, test_budget, {[now = 0.0]() mutable { return now += 1e-4; }}}).hits;
    };
    EXPECT_EQ(count_hits(points, {.query_size = 0.1, .kind = query_kind::pairs}), point_pair_count);
    EXPECT_EQ(count_hits(boxes, {.kind = query_kind::pairs}), box_pair_count);
    EXPECT_EQ(count_hits(points, {.kind = query_kind::nearest, .k = 7}), 7);
    EXPECT_EQ(count_hits(boxes, {.kind = query_kind::nearest}), 10);
    EXPECT_NEAR(compute_mean_hits(make_workload(make_uniform_points(16'000), {.kind = query_kind::radius}, 1000)), 11,
                3);
}

TEST(index_tuner, rejects_too_many_pairs_and_parameters_of_another_workload) {
    const auto points = make_uniform_points(1000);
    auto boxes = points;
    boxes.convert_to_boxes();
    std::ranges::fill(boxes.boxes, box<double>{0, 0, 1, 1});
    EXPECT_THROW(make_workload(points, {.query_size = 1, .kind = query_kind::pairs}, 1000), std::invalid_argument);
    EXPECT_THROW(make_workload(boxes, {.kind = query_kind::pairs}, 1000), std::invalid_argument);
    EXPECT_THROW(make_workload(points, {.query_size = 1, .kind = query_kind::nearest}, 1000), std::invalid_argument);
    EXPECT_THROW(make_workload(points, {.k = 3}, 1000), std::invalid_argument);
}

TEST(index_tuner, rejects_empty_input_and_floats_out_of_range) {
    EXPECT_THROW(make_workload({}, {}, 10), std::invalid_argument);
    EXPECT_THROW(make_workload({{1e39}, {0}}, {.is_float = true}, 10), std::invalid_argument);
}

TEST(index_tuner, the_plot_puts_each_candidate_at_its_capacity_and_total) {
    const auto make_measurement = [](candidate config, double total) {
        return measurement{.config = config, .total_us = total};
    };
    const result results{.candidates = {make_measurement({index_kind::grid, 4, 12}, 100),
                                        make_measurement(get_default_candidate(false), 200),
                                        make_measurement({index_kind::quadtree, 4, 3}, 200),
                                        make_measurement({}, 5000)}};
    const auto text = format_text_report(results, "");
    for (const auto* line :
         {" >= 800 µs |----------\n", "    200 µs |  q      Q\n", "    100 µs |   g\n", "  capacity      4   96\n"}) {
        EXPECT_CONTAINS(text, line);
    }
}

}  // namespace tuner_test
