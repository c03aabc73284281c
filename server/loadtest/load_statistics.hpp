// What a load test measures.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace quadscope::loadtest {

/// Frame ages in buckets 1 % wide, so that memory does not grow with the length of a run.
class latency_histogram {
public:
    void add(double milliseconds);
    void merge(const latency_histogram& other);
    /// Absent if nothing was added.
    std::optional<double> get_quantile(double fraction) const;

private:
    std::vector<std::uint64_t> bucket_counts_ = std::vector<std::uint64_t>(2000);
};

struct client_statistics {
    std::vector<double> frame_rates;  ///< Each viewer's frames a second.
    latency_histogram frame_ages;
};

struct worker_statistics {
    client_statistics healthy, slow;
    std::size_t connected = 0;
    double bytes_per_second = 0;
    double max_thread_cpu = 0;  ///< As a fraction of one core.
    std::map<std::string, std::size_t> errors;

    void merge(const worker_statistics& other);
};

}  // namespace quadscope::loadtest
