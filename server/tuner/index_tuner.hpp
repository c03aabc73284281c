// Measures the candidates in short steps, so that its thread can do other work between them.
#pragma once

#include <chrono>
#include <functional>
#include <random>

#include "tuner/benchmark_target.hpp"
#include "tuner/result.hpp"
#include "tuner/timing_statistics.hpp"

namespace quadscope::tuner {

struct budget {
    std::size_t max_points, max_boxes;  ///< Larger datasets are sampled.
    std::size_t max_paired_items;       ///< The same for a pair search, which takes a scan quadratic time.
    double batch_seconds;               ///< A step takes two builds and up to three batches of queries.
    /// Once either is exceeded, unmeasured candidates are skipped, and measuring stops when the best candidate has its
    /// minimum rounds. Both limits grow in proportion once more than 400,000 items are measured.
    double cpu_seconds, wall_seconds;
};

inline constexpr budget full_budget{.max_points = 1 << 20,
                                    .max_boxes = 1 << 17,
                                    .max_paired_items = 1 << 14,
                                    .batch_seconds = 3e-3,
                                    .cpu_seconds = 2.5,
                                    .wall_seconds = 3};
inline constexpr budget small_budget{.max_points = 1 << 16,
                                     .max_boxes = 1 << 14,
                                     .max_paired_items = 1 << 11,
                                     .batch_seconds = 6e-4,
                                     .cpu_seconds = 0.5,
                                     .wall_seconds = 10};

/// The dependencies that tests replace.
struct tuner_dependencies {
    std::function<double()> cpu_seconds;  ///< Returns the CPU time of the calling thread.
    std::function<std::unique_ptr<benchmark_target>(const candidate&, const workload&)> make_target =
        make_benchmark_target;
};

class index_tuner {
public:
    /// Throws as make_workload does.
    index_tuner(geometry_column items, const request& requested, const budget& time_budget,
                tuner_dependencies dependencies);

    /// Times one candidate once, and returns whether steps remain. Any thread may run the next step. Throws
    /// std::logic_error if two candidates find different items.
    bool run_step();

    /// Call it after `run_step` has returned false.
    result finish() const;

private:
    static constexpr std::size_t max_batch_size = 8192;

    struct measured_candidate {
        candidate config;
        tree_shape shape;
        std::size_t bytes;
        std::size_t batch_size;  ///< The number of queries that fit in `budget::batch_seconds`.
    };

    struct scheduled_run {
        std::size_t candidate_index, batch_size;
    };

    /// An order-independent hash of a query's hits, and the candidate that first produced it.
    struct query_result {
        std::uint64_t digest;
        std::size_t hits;
        candidate reference_candidate;
    };

    void run_initial_measurement(const candidate& config);
    bool is_duplicate_tree(const candidate& config, const tree_shape& shape) const;
    bool is_depth_limit_unreachable(const candidate& config) const;
    std::size_t check_hits(const candidate& config, benchmark_target& index, double build_seconds);
    // Both return microseconds for one operation, scaled from the sample to all items.
    double measure_build_time(benchmark_target& index) const;
    double measure_query_time(benchmark_target& index, std::size_t batch_size);
    void start_round();
    void schedule_runs(const std::vector<std::size_t>& candidate_indices);
    double get_used_budget_fraction() const;

    budget budget_;
    tuner_dependencies dependencies_;
    std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
    double used_cpu_seconds_ = 0;
    workload workload_;

    std::vector<candidate> unmeasured_;  ///< The next one is at the back.
    std::size_t skipped_count_ = 0;
    std::vector<measured_candidate> candidates_;
    std::vector<query_result> reference_results_;  ///< For the first queries.
    std::vector<std::uint32_t> ids_;

    timing_statistics statistics_;
    std::vector<scheduled_run> scheduled_runs_;       ///< The remaining runs of this round.
    std::vector<timing_sample> samples_;              ///< The samples of this round.
    std::size_t first_query_index_ = max_batch_size;  ///< Skips the queries that check_hits has cached.
    std::mt19937_64 random_{1};
};

}  // namespace quadscope::tuner
