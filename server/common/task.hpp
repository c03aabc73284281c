// Asio coroutines that run on one event loop, and hand work to others.
#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <functional>
#include <optional>

#include "common/event_loop.hpp"
#include "common/timer.hpp"

namespace quadscope::common {

template <class T = void>
using task = boost::asio::awaitable<T, boost::asio::io_context::executor_type>;

/// The completion token that makes an Asio operation awaitable in a `task`, and stores its error in `error`.
inline auto store_error(boost::system::error_code& error) {
    return boost::asio::redirect_error(boost::asio::use_awaitable_t<boost::asio::io_context::executor_type>(), error);
}

/// Runs `work` on `loop`; up to its first suspension at once, if called on that loop. An exception is logged.
void spawn_task(event_loop& loop, task<> work);

/// Returns at `time`, or earlier if `target` is cancelled.
task<> wait_until(timer& target, clock::time_point time);
/// Lets the loop's other jobs run first.
task<> yield_to_loop();

/// Calls `start` with a callback, and returns the argument of its first call, which any thread may make.
///
/// The suspended task belongs to its own loop, as a wait on a timer. Had the callback owned it, as with `co_spawn` on
/// another executor, a stopped loop would keep it until after its own loop was destroyed.
template <class T, class Start>
task<T> wait_for_callback(Start start) {
    struct state {
        timer signal;
        std::optional<T> value;
    };
    const auto executor = co_await boost::asio::this_coro::executor;
    const auto waiting = std::make_shared<state>(timer(executor));
    start([executor, weak = std::weak_ptr(waiting)](T value) {
        boost::asio::post(executor, [weak, value = std::move(value)] mutable {
            const auto locked = weak.lock();
            if (!locked || locked->value) return;
            locked->value.emplace(std::move(value));
            locked->signal.cancel();
        });
    });
    co_await wait_until(waiting->signal, clock::time_point::max());
    co_return std::move(*waiting->value);
}

/// Runs `job` on `loop`, and rethrows its exception. `job` may refer to the task's variables: a loop is destroyed only
/// after the loops that work for its tasks have stopped.
task<> run_job(event_loop& loop, std::function_ref<void()> job);

/// Like `run_job`, and returns the result of `work`.
template <class Work, class Result = std::invoke_result_t<Work&>>
task<Result> run_on(event_loop& loop, Work work) {
    if constexpr (std::is_void_v<Result>) {
        co_await run_job(loop, work);
    } else {
        std::optional<Result> result;
        co_await run_job(loop, [&] { result.emplace(work()); });
        co_return std::move(*result);
    }
}

}  // namespace quadscope::common
