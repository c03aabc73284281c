#include "common/parallel.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>

#include <optional>

namespace quadscope::common {
namespace {

constexpr std::size_t min_range_size = 1 << 15;

tbb::task_arena& get_arena(unsigned thread_count) {
    thread_local std::optional<tbb::task_arena> arena;
    if (!arena || arena->max_concurrency() != static_cast<int>(thread_count)) {
        arena.emplace(static_cast<int>(thread_count));
    }
    return *arena;
}

}  // namespace

void parallel_for_ranges(std::size_t count, unsigned thread_count,
                         const std::function<void(std::size_t, std::size_t)>& body) {
    if (thread_count <= 1 || count < 4 * min_range_size) return body(0, count);
    get_arena(thread_count).execute([&] {
        tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count, min_range_size),
                          [&](const auto& range) { body(range.begin(), range.end()); });
    });
}

void invoke_in_parallel(std::size_t count, unsigned thread_count, const std::function<void()>& first,
                        const std::function<void()>& second) {
    if (thread_count > 1 && count >= min_range_size) {
        return get_arena(thread_count).execute([&] { tbb::parallel_invoke(second, first); });
    }
    first();
    second();
}

}  // namespace quadscope::common
