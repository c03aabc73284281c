// The part of oneTBB that the project uses, on plain threads. The preset tsan finds this directory first: Debian's
// oneTBB is not instrumented, so ThreadSanitizer can't see its synchronization and would report every parallel job.
#pragma once

#include <cstddef>
#include <future>
#include <vector>

namespace tbb {

struct simple_partitioner {};

struct global_control {
    enum parameter : unsigned char { max_allowed_parallelism };
    global_control(parameter /*name*/, std::size_t /*value*/) {}
};

class task_arena {
public:
    explicit task_arena(int thread_count) : thread_count_(thread_count) {}
    int max_concurrency() const { return thread_count_; }
    void execute(const auto& job) { job(); }

private:
    int thread_count_;
};

template <class Index>
struct blocked_range {
    Index first, last;
    std::size_t grain_size;

    Index begin() const { return first; }
    Index end() const { return last; }
};

void parallel_invoke(const auto& first_job, const auto& second_job) {
    auto first_result = std::async(std::launch::async, first_job);
    second_job();
    first_result.get();
}

template <class Index>
void parallel_for(Index first, Index last, const auto& job, simple_partitioner /*partitioner*/) {
    std::vector<std::future<void>> results;
    for (Index index = first; index < last; ++index) results.push_back(std::async(std::launch::async, job, index));
    for (auto& result : results) result.get();
}

template <class Index>
void parallel_for(const blocked_range<Index>& range, const auto& job) {
    const Index middle = range.first + (range.last - range.first) / 2;
    parallel_invoke([&] { job(blocked_range<Index>{range.first, middle, range.grain_size}); },
                    [&] { job(blocked_range<Index>{middle, range.last, range.grain_size}); });
}

}  // namespace tbb
