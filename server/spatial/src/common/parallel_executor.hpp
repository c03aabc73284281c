#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include <quadscope/detail/point_store.hpp>

namespace quadscope::detail {

/// Runs the jobs of one build or batch on up to a given number of threads. With one thread it never enters oneTBB.
class parallel_executor {
public:
    static constexpr unsigned max_chunks = 32;

    /// Uses at most `max_threads` threads, with at least `min_points_per_thread` points for each.
    parallel_executor(unsigned max_threads, std::uint32_t point_count, std::uint32_t min_points_per_thread = 32'768)
        : threads_(std::clamp(point_count / min_points_per_thread, 1U, std::min(max_threads, max_chunks))) {}

    static parallel_executor make_serial() { return {1, 0}; }

    [[nodiscard]] unsigned thread_count() const { return threads_; }

    /// Calls job(0) to job(count - 1), starting them in that order, and waits for all.
    template <class Job>
    void run(unsigned count, const Job& job) const {
        if (threads_ == 1 || count == 1) {
            for (unsigned index = 0; index < count; ++index) job(index);
        } else {
            run_in_parallel(count, std::cref(job));
        }
    }

    /// Uses more chunks than threads, so that a thread that starts late does not delay the result.
    [[nodiscard]] unsigned chunk_count() const { return threads_ == 1 ? 1 : std::min(4 * threads_, max_chunks); }

    /// Calls job(index, chunk) for each of the chunk_count() parts of a range.
    template <class Job>
    void for_each_chunk(slot_range range, const Job& job) const {
        const unsigned count = chunk_count();
        const auto get_chunk_start = [&](std::uint64_t index) {
            return range.begin + static_cast<std::uint32_t>(range.size() * index / count);
        };
        run(count, [&](unsigned index) { job(index, slot_range{get_chunk_start(index), get_chunk_start(index + 1)}); });
    }

private:
    void run_in_parallel(unsigned count, const std::function<void(unsigned)>& job) const;

    unsigned threads_;
};

}  // namespace quadscope::detail
