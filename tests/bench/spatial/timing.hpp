#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace quadscope::bench {

/// Returns the duration of each call of `work` in seconds, ascending. Calls it at least `min_run_count` times, and
/// until the total reaches `min_total_seconds`.
template <class Work>
std::vector<double> time_runs(Work work, double min_total_seconds, std::size_t min_run_count) {
    std::vector<double> runs;
    double elapsed = 0;
    while (runs.size() < min_run_count || elapsed < min_total_seconds) {
        const auto start = std::chrono::steady_clock::now();
        work();
        runs.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        elapsed += runs.back();
    }
    std::sort(runs.begin(), runs.end());
    return runs;
}

/// Returns the minimum, which is the run least affected by background load.
template <class Work>
double measure_min_seconds(Work work) {
    return time_runs(work, 0.08, 2).front();
}

}  // namespace quadscope::bench
