#include "tuner/index_tuner.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <stdexcept>

namespace quadscope::tuner {
namespace {

constexpr std::size_t min_rounds = 4, max_rounds = 40;
/// The default tree, the scan and a grid are measured even if the budget is exhausted.
constexpr std::size_t min_candidates = 3, default_candidate_index = 0;
constexpr double items_per_budget = 400'000;
/// Reading the clock takes up to a microsecond, so quicker builds are repeated.
constexpr double min_build_seconds = 50e-6;
constexpr double clock_resolution = 1e-9;

std::uint64_t hash_ids(const std::vector<std::uint32_t>& ids) {
    std::uint64_t sum = 0;
    for (const std::uint64_t id : ids) {
        const std::uint64_t bits = (id + 1) * 0x9e3779b97f4a7c15;
        sum += bits ^ bits >> 29;
    }
    return sum;
}

workload make_budgeted_workload(const budget& time_budget, geometry_column items, const request& requested) {
    const auto max_items = items.holds_boxes ? time_budget.max_boxes : time_budget.max_points;
    return make_workload(std::move(items), requested,
                         requested.kind == query_kind::pairs ? time_budget.max_paired_items : max_items);
}

}  // namespace

index_tuner::index_tuner(geometry_column items, const request& requested, const budget& time_budget,
                         tuner_dependencies dependencies)
    : budget_(time_budget),
      dependencies_(std::move(dependencies)),
      workload_(make_budgeted_workload(time_budget, std::move(items), requested)),
      unmeasured_(list_candidates(workload_)),
      statistics_(static_cast<double>(workload_.queries)) {
    std::ranges::reverse(unmeasured_);
}

bool index_tuner::run_step() {
    const double start = dependencies_.cpu_seconds();
    if (!unmeasured_.empty()) {
        run_initial_measurement(unmeasured_.back());
        unmeasured_.pop_back();
    } else {
        const auto [candidate_index, batch_size] = scheduled_runs_.back();
        const auto index = dependencies_.make_target(candidates_[candidate_index].config, workload_);
        index->build();
        const double build_us = measure_build_time(*index);
        samples_.push_back({candidate_index, {build_us, measure_query_time(*index, batch_size)}});
        scheduled_runs_.pop_back();
    }
    used_cpu_seconds_ += dependencies_.cpu_seconds() - start;

    if (get_used_budget_fraction() >= 1 && candidates_.size() >= min_candidates) {
        skipped_count_ += std::ranges::count_if(
            unmeasured_, [&](const auto& pending) { return !is_depth_limit_unreachable(pending); });
        unmeasured_.clear();
    }
    if (unmeasured_.empty() && scheduled_runs_.empty()) start_round();
    return !unmeasured_.empty() || !scheduled_runs_.empty();
}

/// A candidate's first round. An untimed build allocates the memory first, as in a program that rebuilds repeatedly.
void index_tuner::run_initial_measurement(const candidate& config) {
    if (is_depth_limit_unreachable(config)) return;
    const auto index = dependencies_.make_target(config, workload_);
    index->build();
    if (is_duplicate_tree(config, index->shape())) return;
    const double build_us = measure_build_time(*index);
    const auto batch_size = check_hits(config, *index, build_us / workload_.get_scale() / 1e6);
    samples_.push_back({candidates_.size(), {build_us, measure_query_time(*index, batch_size)}});
    candidates_.push_back({config, index->shape(), index->get_memory_bytes(), batch_size});
}

bool index_tuner::is_depth_limit_unreachable(const candidate& config) const {
    const auto unlimited = std::ranges::find(
        candidates_, candidate{index_kind::quadtree, config.capacity, unlimited_depth}, &measured_candidate::config);
    return config.limits_depth() && unlimited != candidates_.end() &&
           unlimited->shape.depth + workload_.sampling_level <= config.max_depth;
}

bool index_tuner::is_duplicate_tree(const candidate& config, const tree_shape& shape) const {
    return config.limits_depth() && std::ranges::any_of(candidates_, [&](const measured_candidate& other) {
               return other.config.index == index_kind::quadtree && other.shape == shape;
           });
}

/// Compares the query results with `reference_results_`, and returns the number of queries that fit in the batch time.
/// After a slow build it allows more, since they add little to the step.
std::size_t index_tuner::check_hits(const candidate& config, benchmark_target& index, double build_seconds) {
    const double start = dependencies_.cpu_seconds();
    std::size_t query_count = 0;
    for (std::size_t target_count = 1; target_count <= max_batch_size; target_count *= 2) {
        for (; query_count < target_count; ++query_count) {
            ids_.clear();
            index.query(workload_.query_centers[query_count], ids_);
            const query_result actual{hash_ids(ids_), ids_.size(), config};
            if (query_count == reference_results_.size()) reference_results_.push_back(actual);
            const query_result& expected = reference_results_[query_count];
            if (actual.digest == expected.digest && actual.hits == expected.hits) continue;
            const auto [x, y] = workload_.query_centers[query_count];
            throw std::logic_error(std::format("{} and {} found different items around [{}, {}]: {} and {} of them",
                                               describe_candidate(expected.reference_candidate),
                                               describe_candidate(config), x, y, expected.hits, actual.hits));
        }
        const double seconds = std::max(budget_.batch_seconds, query_count < workload_.queries ? build_seconds / 2 : 0);
        if (dependencies_.cpu_seconds() - start > seconds * 2 / 3) break;
    }
    return query_count;
}

double index_tuner::measure_build_time(benchmark_target& index) const {
    const double start = dependencies_.cpu_seconds();
    double seconds = 0;
    std::size_t builds = 0;
    for (std::size_t target_count = 1; seconds < min_build_seconds; target_count *= 4) {
        for (; builds < target_count; ++builds) index.build();
        seconds = dependencies_.cpu_seconds() - start;
    }
    return 1e6 * seconds / static_cast<double>(builds) * workload_.get_scale();
}

double index_tuner::measure_query_time(benchmark_target& index, std::size_t batch_size) {
    const auto run_queries = [&](std::size_t first, std::size_t count) {
        for (std::size_t query_index = first; query_index < first + count; ++query_index) {
            ids_.clear();
            index.query(workload_.query_centers[query_index % workload_.query_centers.size()], ids_);
        }
        return dependencies_.cpu_seconds();
    };
    // The first queries after a build run on cold caches, and must not be extrapolated. In the first round, check_hits
    // has already run some.
    const std::size_t warm_up = workload_.queries < 4 * batch_size   ? 0
                                : statistics_.get_round_count() == 0 ? batch_size
                                                                     : 2 * batch_size;
    const double start = run_queries(first_query_index_ + batch_size, warm_up);
    const double seconds = std::max(run_queries(first_query_index_, batch_size) - start, clock_resolution);
    // A query costs the same in the sample as in the full dataset, unless it scans every item. A pair search makes one
    // query for each item.
    const double scale = workload_.get_scale();
    return 1e6 * seconds / static_cast<double>(batch_size) * (index.shape().depth == 0 ? scale : 1) *
           (workload_.kind == query_kind::pairs ? scale : 1);
}

void index_tuner::start_round() {
    statistics_.add_round(samples_);
    samples_.clear();
    auto order = statistics_.compute_ranking();
    // The best candidate needs `min_rounds` samples, even if that exceeds the budget.
    const bool has_enough_samples = statistics_.get_sample_count(order.front()) >= min_rounds;
    if (statistics_.get_round_count() >= max_rounds || (get_used_budget_fraction() >= 1 && has_enough_samples)) return;
    // The candidate count shrinks with the remaining budget, so that the last rounds measure only the best.
    const double candidate_fraction = std::pow(std::max(1 - get_used_budget_fraction(), 0.0), 2);
    const auto max_candidates = std::max(timing_statistics::min_remaining_candidates,
                                         static_cast<std::size_t>(candidate_fraction * candidates_.size()));
    const auto select_candidates = [&] {
        return statistics_.select_remaining_candidates(std::span(order).first(std::min(max_candidates, order.size())));
    };
    schedule_runs(select_candidates());
    first_query_index_ += scheduled_runs_.front().batch_size;

    // Early in the budget, also measures the baselines of the verdict: the best tree, and the default.
    if (statistics_.get_round_count() < max_rounds / 2 && get_used_budget_fraction() < 0.6) {
        std::erase_if(order, [&](std::size_t candidate_index) {
            return candidates_[candidate_index].config.index != index_kind::quadtree;
        });
        auto trees = select_candidates();
        trees.push_back(default_candidate_index);
        schedule_runs(trees);
    }
    std::ranges::shuffle(scheduled_runs_, random_);
}

/// All of `candidate_indices` run the same queries, since query costs vary widely in clustered data. Only a candidate
/// whose batch size is below a quarter of the first one's runs fewer.
void index_tuner::schedule_runs(const std::vector<std::size_t>& candidate_indices) {
    const std::size_t best_batch_size = candidates_[candidate_indices.front()].batch_size;
    std::size_t common_batch_size = best_batch_size;
    for (const auto candidate_index : candidate_indices) {
        if (4 * candidates_[candidate_index].batch_size >= best_batch_size)
            common_batch_size = std::min(common_batch_size, candidates_[candidate_index].batch_size);
    }
    for (const auto candidate_index : candidate_indices) {
        if (std::ranges::find(scheduled_runs_, candidate_index, &scheduled_run::candidate_index) !=
            scheduled_runs_.end())
            continue;
        scheduled_runs_.push_back(
            {candidate_index, std::min(common_batch_size, candidates_[candidate_index].batch_size)});
    }
}

double index_tuner::get_used_budget_fraction() const {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_time_;
    const double budget_scale = std::max(1.0, static_cast<double>(workload_.items.size()) / items_per_budget);
    return std::max(used_cpu_seconds_ / budget_.cpu_seconds, elapsed.count() / budget_.wall_seconds) / budget_scale;
}

result index_tuner::finish() const {
    result results{.items = workload_.total_item_count,
                   .measured_items = workload_.items.size(),
                   .holds_boxes = workload_.items.holds_boxes,
                   .is_float = workload_.is_float,
                   .kind = workload_.kind,
                   .k = workload_.k,
                   .query_size = workload_.query_size,
                   .queries = workload_.queries,
                   .skipped = skipped_count_};
    for (const query_result& expected : reference_results_) results.hits += static_cast<double>(expected.hits);
    results.hits /= static_cast<double>(reference_results_.size());
    if (workload_.kind == query_kind::pairs) results.hits *= workload_.get_scale();

    const auto order = statistics_.compute_ranking();
    bool is_tied = true;
    for (const auto candidate_index : order) {
        // A candidate is not tied with the best if a faster candidate is not.
        is_tied = is_tied && statistics_.is_within_noise(candidate_index, order.front());
        const measured_candidate& measured = candidates_[candidate_index];
        const timing duration = statistics_.estimate_timing(candidate_index);
        results.candidates.push_back({
            .config = measured.config,
            .depth = measured.shape.depth == 0 ? 0 : measured.shape.depth + workload_.sampling_level,
            .build_us = duration.build,
            .query_us = duration.query,
            .total_us = statistics_.estimate_total(candidate_index),
            .bytes = static_cast<std::size_t>(static_cast<double>(measured.bytes) * workload_.get_scale()),
            .rounds = statistics_.get_sample_count(candidate_index),
            .noise = statistics_.estimate_noise(candidate_index),
            .is_within_noise = candidate_index != order.front() && is_tied,
            .code = generate_declaration(measured.config, workload_),
        });
    }
    return results;
}

}  // namespace quadscope::tuner
