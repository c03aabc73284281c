#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/clock.hpp"

namespace boost::asio {
class io_context;
}

namespace quadscope::common {

/// One thread that runs jobs in the order in which they were posted. Any thread may post.
class event_loop {
public:
    /// With a `cpu_share` below 1, the thread has a low priority and sleeps to use at most that fraction of a core.
    explicit event_loop(const std::string& name, double cpu_share = 1);
    ~event_loop();

    void post(std::move_only_function<void()> job);
    void post_at(clock::time_point start_time, std::move_only_function<void()> job);
    /// Runs `job` once per `interval`, also after it throws.
    void post_periodic(clock::duration interval, std::function<void()> job);

    /// Waits for the running job to finish. Queued jobs do not run.
    void stop();

    boost::asio::io_context& get_context();

private:
    struct impl;
    std::indirect<impl> impl_;
};

/// Returns a job that calls `action` on `owner` unless `owner` has expired.
template <class T, class Action>
auto bind_weak(std::weak_ptr<T> owner, Action action) {
    return [owner = std::move(owner), action = std::move(action)]() mutable {
        if (const auto instance = owner.lock()) std::invoke(action, *instance);
    };
}

}  // namespace quadscope::common
