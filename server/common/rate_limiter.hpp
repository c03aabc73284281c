#pragma once

#include <algorithm>

#include "common/clock.hpp"

namespace quadscope::common {

/// A leaky bucket, stored as the time at which it is empty. `consume` may overfill it, so the cost of an operation need
/// not be known in advance.
class rate_limiter {
public:
    void consume(double amount, double rate, clock::time_point now) {
        empty_time_ = std::max(empty_time_, now) + from_seconds(amount / rate);
    }

    /// Returns the time at which the bucket has drained to `burst`.
    clock::time_point get_available_time(clock::duration burst = std::chrono::seconds(1)) const {
        return empty_time_ - burst;
    }

    bool is_available(clock::time_point now, clock::duration burst = std::chrono::seconds(1)) const {
        return now > get_available_time(burst);
    }

private:
    clock::time_point empty_time_;
};

}  // namespace quadscope::common
