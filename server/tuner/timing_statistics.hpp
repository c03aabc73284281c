// Ranks candidates from noisy timing samples, which are taken in rounds.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace quadscope::tuner {

/// Positive durations, all in the same unit.
struct timing {
    double build = 0;
    double query = 0;  ///< The time of one query.
};

struct timing_sample {
    std::size_t candidate_index;
    timing duration;
};

class timing_statistics {
public:
    /// With fewer, a slow round could not be distinguished from a slow candidate.
    static constexpr std::size_t min_remaining_candidates = 4;

    /// A candidate's total time is one build plus `queries` queries.
    explicit timing_statistics(double queries) : queries_(queries) {}

    /// Adds `samples` that were taken close together in time. The first round has every candidate, indexed from 0.
    void add_round(std::span<const timing_sample> samples);
    std::size_t get_round_count() const { return slowdowns_.size(); }
    std::size_t get_sample_count(std::size_t candidate_index) const { return samples_[candidate_index].size(); }

    /// Returns the candidate's median times, scaled by the median slowdown.
    timing estimate_timing(std::size_t candidate_index) const;
    double estimate_total(std::size_t candidate_index) const { return compute_total(estimate_timing(candidate_index)); }
    /// Returns two standard errors of the total, as a fraction of it, or nullopt below three samples.
    std::optional<double> estimate_noise(std::size_t candidate_index) const;

    /// Returns the candidate indices, fastest first.
    std::vector<std::size_t> compute_ranking() const;
    /// Returns those of `candidate_indices`, a subsequence of the ranking, that may still be the fastest. The allowed
    /// margin to the best candidate shrinks with the sample count.
    std::vector<std::size_t> select_remaining_candidates(std::span<const std::size_t> candidate_indices) const;
    bool is_within_noise(std::size_t candidate_index, std::size_t other_index) const;

private:
    double compute_total(const timing& duration) const { return duration.build + queries_ * duration.query; }
    /// Returns the relative median absolute deviation of the totals.
    double compute_deviation(const std::vector<timing>& candidate_samples) const;

    double queries_;
    double median_deviation_ = 0;  ///< A lower bound for each candidate, since few samples may agree by chance.
    /// For each round, the median ratio of its times to the candidates' earlier times. It corrects for varying system
    /// load, which would otherwise favour candidates that were timed in idle rounds.
    std::vector<timing> slowdowns_;
    std::vector<std::vector<timing>> samples_;  ///< By candidate, divided by the round's slowdown.
};

}  // namespace quadscope::tuner
