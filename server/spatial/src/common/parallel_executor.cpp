#include "common/parallel_executor.hpp"

#include <atomic>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>

namespace quadscope::detail {

void parallel_executor::run_in_parallel(unsigned count, const std::function<void(unsigned)>& job) const {
    // One task for each thread limits the concurrency without an arena of our own, so the caller's arena applies.
    std::atomic<unsigned> next{0};
    const auto run_pending_jobs = [&](unsigned /*task*/) {
        for (unsigned index = next++; index < count; index = next++) job(index);
    };
    tbb::parallel_for(0U, std::min(threads_, count), run_pending_jobs, tbb::simple_partitioner());
}

}  // namespace quadscope::detail
