#include "loadtest/load_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace quadscope::loadtest {
namespace {

constexpr double min_latency_ms = 0.01, bucket_growth = 1.01;

}  // namespace

void latency_histogram::add(double milliseconds) {
    const double bucket = std::log(std::max(min_latency_ms, milliseconds) / min_latency_ms) / std::log(bucket_growth);
    ++bucket_counts_[static_cast<std::size_t>(
        std::min(std::ceil(bucket), static_cast<double>(bucket_counts_.size() - 1)))];
}

void latency_histogram::merge(const latency_histogram& other) {
    std::ranges::transform(bucket_counts_, other.bucket_counts_, bucket_counts_.begin(), std::plus());
}

std::optional<double> latency_histogram::get_quantile(double fraction) const {
    std::vector<std::uint64_t> cumulative_counts(bucket_counts_.size());
    std::partial_sum(bucket_counts_.begin(), bucket_counts_.end(), cumulative_counts.begin());
    if (cumulative_counts.back() == 0) return std::nullopt;
    const auto rank = static_cast<std::uint64_t>(std::ceil(fraction * static_cast<double>(cumulative_counts.back())));
    return min_latency_ms *
           std::pow(bucket_growth, std::ranges::lower_bound(cumulative_counts, rank) - cumulative_counts.begin());
}

void worker_statistics::merge(const worker_statistics& other) {
    for (const auto group : {&worker_statistics::healthy, &worker_statistics::slow}) {
        auto& frame_rates = (this->*group).frame_rates;
        frame_rates.insert(frame_rates.end(), (other.*group).frame_rates.begin(), (other.*group).frame_rates.end());
        (this->*group).frame_ages.merge((other.*group).frame_ages);
    }
    connected += other.connected;
    bytes_per_second += other.bytes_per_second;
    max_thread_cpu = std::max(max_thread_cpu, other.max_thread_cpu);
    for (const auto& [reason, count] : other.errors) errors[reason] += count;
}

}  // namespace quadscope::loadtest
