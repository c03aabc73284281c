#include "common/task.hpp"

#include <boost/asio/co_spawn.hpp>

#include "common/internal_error.hpp"

namespace quadscope::common {

void spawn_task(event_loop& loop, task<> work) {
    boost::asio::co_spawn(loop.get_context().get_executor(), std::move(work), [](const std::exception_ptr& failure) {
        try {
            if (failure) std::rethrow_exception(failure);
        } catch (const std::exception& error) {
            report_internal_error("a task", error);
        }
    });
}

task<> wait_until(timer& target, clock::time_point time) {
    boost::system::error_code cancellation;
    target.expires_at(time);
    co_await target.async_wait(store_error(cancellation));
}

task<> run_job(event_loop& loop, std::function_ref<void()> job) {
    const auto failure = co_await wait_for_callback<std::exception_ptr>([&](const auto& resume) {
        loop.post([job, resume] {
            std::exception_ptr exception;
            try {
                job();
            } catch (...) {
                exception = std::current_exception();
            }
            resume(std::move(exception));
        });
    });
    if (failure) std::rethrow_exception(failure);
}

task<> yield_to_loop() {
    co_await boost::asio::post(co_await boost::asio::this_coro::executor,
                               boost::asio::use_awaitable_t<boost::asio::io_context::executor_type>());
}

}  // namespace quadscope::common
