#pragma once

#include <chrono>
#include <cstdint>
#include <utility>

namespace quadscope::common {

class stopwatch {
public:
    /// Returns the nanoseconds since construction or the previous call, and restarts.
    std::uint64_t take_elapsed_ns() {
        const auto previous_start = std::exchange(start_, std::chrono::steady_clock::now());
        return static_cast<std::uint64_t>(std::chrono::nanoseconds(start_ - previous_start).count());
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

inline double to_microseconds(std::uint64_t nanoseconds) {
    return static_cast<double>(nanoseconds) / 1000;
}

}  // namespace quadscope::common
