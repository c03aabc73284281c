#pragma once

#include <algorithm>
#include <boost/asio/basic_waitable_timer.hpp>
#include <boost/asio/io_context.hpp>

#include "common/clock.hpp"

namespace quadscope::common {

/// The kernel knows nothing of a `manual_clock`, so a timer polls it.
struct clock_wait_traits {
    static clock::duration to_wait_duration(clock::duration remaining) {
        return clock::is_manual() ? std::min<clock::duration>(remaining, std::chrono::milliseconds(1)) : remaining;
    }
};

using timer = boost::asio::basic_waitable_timer<clock, clock_wait_traits, boost::asio::io_context::executor_type>;

}  // namespace quadscope::common
