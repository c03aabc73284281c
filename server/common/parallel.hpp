#pragma once

#include <cstddef>
#include <functional>

namespace quadscope::common {

/// Calls `body(begin, end)` on ranges that cover [0, count), on at most `thread_count` threads. A small `count` runs on
/// the calling thread.
void parallel_for_ranges(std::size_t count, unsigned thread_count,
                         const std::function<void(std::size_t, std::size_t)>& body);

/// Runs `first` and `second`, in parallel if `thread_count` > 1 and the item count `count` is large enough.
void invoke_in_parallel(std::size_t count, unsigned thread_count, const std::function<void()>& first,
                        const std::function<void()>& second);

}  // namespace quadscope::common
