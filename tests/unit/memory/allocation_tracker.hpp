// Counts the bytes that the program holds through `operator new` and `mmap`. It can make one allocation fail.
#pragma once

#include <cstddef>
#include <cstdint>

namespace quadscope::allocation_tracker {

std::size_t get_live_bytes();
/// The maximum of `get_live_bytes` since the last `reset_peak`.
std::size_t get_peak_bytes();
void reset_peak();

enum class failure_mode : std::uint8_t {
    /// On the scheduling thread, any allocation throws.
    always_throw,
    /// On any thread, as in the program: a large allocation throws, and a small one uses the emergency reserve.
    use_reserve,
};

/// Makes `operator new` fail once, after `success_count` more calls.
void schedule_failure(std::int64_t success_count, failure_mode mode = failure_mode::always_throw);
/// Returns whether the scheduled failure has happened.
bool cancel_failure();

}  // namespace quadscope::allocation_tracker
