#pragma once

#include <atomic>
#include <thread>

namespace quadscope::cli {

/// Receives SIGINT and SIGTERM. Until `disable_immediate_exit`, either one ends the process with status 0, whatever
/// the start is blocked on. Construct it before any other thread, since threads inherit the signal mask.
class stop_signal {
public:
    stop_signal();
    ~stop_signal();

    /// Call it before the first client is accepted, from when on the shutdown must be orderly.
    void disable_immediate_exit() { is_exit_immediate_ = false; }
    /// Returns once a signal has arrived. Call it at most once.
    void wait() { thread_.join(); }

private:
    std::atomic<bool> is_exit_immediate_ = true;
    std::thread thread_;
};

}  // namespace quadscope::cli
