#include "tuner/timing_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace quadscope::tuner {
namespace {

/// Memory layout changes an index's time by about this fraction from one process to the next.
constexpr double min_relative_difference = 0.03;
constexpr std::size_t min_samples_for_noise = 3;

template <class Range, class Value>
double compute_median(const Range& range, Value projection) {
    std::vector<double> values(range.size());
    std::ranges::transform(range, values.begin(), projection);
    std::ranges::sort(values);
    return values[(values.size() - 1) / 2];  // The lower median, since interference only adds time.
}

timing compute_medians(const std::vector<timing>& timings) {
    return {compute_median(timings, &timing::build), compute_median(timings, &timing::query)};
}

timing divide_timings(const timing& a, const timing& b) {
    return {a.build / b.build, a.query / b.query};
}

}  // namespace

void timing_statistics::add_round(std::span<const timing_sample> samples) {
    timing slowdown{1, 1};
    if (samples_.empty()) {
        samples_.resize(samples.size());
    } else {
        std::vector<timing> changes;
        for (const auto& [candidate_index, duration] : samples)
            changes.push_back(divide_timings(duration, compute_medians(samples_[candidate_index])));
        slowdown = compute_medians(changes);
    }
    slowdowns_.push_back(slowdown);
    for (const auto& [candidate_index, duration] : samples)
        samples_[candidate_index].push_back(divide_timings(duration, slowdown));

    std::vector<double> deviations;
    for (const auto& candidate_samples : samples_) {
        if (candidate_samples.size() >= min_samples_for_noise)
            deviations.push_back(compute_deviation(candidate_samples));
    }
    if (!deviations.empty()) median_deviation_ = compute_median(deviations, std::identity());
}

timing timing_statistics::estimate_timing(std::size_t candidate_index) const {
    const timing candidate_samples = compute_medians(samples_[candidate_index]),
                 median_slowdown = compute_medians(slowdowns_);
    return {candidate_samples.build * median_slowdown.build, candidate_samples.query * median_slowdown.query};
}

double timing_statistics::compute_deviation(const std::vector<timing>& candidate_samples) const {
    const double median_total =
        compute_median(candidate_samples, [&](const timing& duration) { return compute_total(duration); });
    // Negated to select the upper median, since one deviation is always zero.
    return -compute_median(candidate_samples, [&](const timing& duration) {
        return -std::abs(compute_total(duration) / median_total - 1);
    });
}

std::optional<double> timing_statistics::estimate_noise(std::size_t candidate_index) const {
    const auto& candidate_samples = samples_[candidate_index];
    if (candidate_samples.size() < min_samples_for_noise) return std::nullopt;
    // For normal noise, sigma is 1.483 median deviations, and a median's standard error 1.253 sigma over root n.
    return 2 * 1.253 * 1.483 * std::max(compute_deviation(candidate_samples), median_deviation_) /
           std::sqrt(candidate_samples.size());
}

std::vector<std::size_t> timing_statistics::compute_ranking() const {
    std::vector<std::size_t> order(samples_.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<double> totals(order.size());
    std::ranges::transform(order, totals.begin(),
                           [&](std::size_t candidate_index) { return estimate_total(candidate_index); });
    std::ranges::stable_sort(order, {}, [&](std::size_t candidate_index) { return totals[candidate_index]; });
    return order;
}

std::vector<std::size_t> timing_statistics::select_remaining_candidates(
    std::span<const std::size_t> candidate_indices) const {
    const double best = estimate_total(candidate_indices.front());
    std::vector<std::size_t> remaining;
    for (const auto candidate_index : candidate_indices) {
        const double margin = 0.06 + 2.0 / static_cast<double>(get_sample_count(candidate_index)) +
                              estimate_noise(candidate_index).value_or(0);
        if (remaining.size() < min_remaining_candidates || estimate_total(candidate_index) <= best * (1 + margin))
            remaining.push_back(candidate_index);
    }
    return remaining;
}

bool timing_statistics::is_within_noise(std::size_t candidate_index, std::size_t other_index) const {
    const double combined_noise =
        std::hypot(estimate_noise(candidate_index).value_or(0), estimate_noise(other_index).value_or(0));
    return std::abs(estimate_total(candidate_index) / estimate_total(other_index) - 1) <=
           std::max(combined_noise, min_relative_difference);
}

}  // namespace quadscope::tuner
