#pragma once

#include <atomic>
#include <chrono>
#include <ctime>

namespace quadscope::common {

/// The clock of every timeout, rate limit and tick. It is the steady clock unless a `manual_clock` exists.
struct clock : std::chrono::steady_clock {
    static time_point now();
    static bool is_manual();
};

/// While it exists, `clock` stands still in the whole process, and moves only by `advance`. One at a time.
class manual_clock {
public:
    manual_clock();
    manual_clock(const manual_clock&) = delete;
    manual_clock& operator=(const manual_clock&) = delete;
    ~manual_clock();

    /// Timers that become due fire within a millisecond of real time.
    void advance(clock::duration duration) { time_ = time_.load() + duration; }

private:
    friend clock;
    std::atomic<clock::time_point> time_ = std::chrono::steady_clock::now();
};

/// Returns the CPU time of the calling thread, which is independent of other processes' load.
inline double get_thread_cpu_seconds() {
    timespec cpu_time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu_time);
    return static_cast<double>(cpu_time.tv_sec) + static_cast<double>(cpu_time.tv_nsec) / 1e9;
}

inline double to_seconds(clock::duration duration) {
    return std::chrono::duration<double>(duration).count();
}

inline clock::duration from_seconds(double seconds) {
    return std::chrono::duration_cast<clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace quadscope::common
