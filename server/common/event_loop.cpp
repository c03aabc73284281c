#include "common/event_loop.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <thread>

#include "common/internal_error.hpp"
#include "common/rate_limiter.hpp"
#include "common/timer.hpp"

namespace quadscope::common {
namespace {

namespace asio = boost::asio;

void run_with_cpu_limit(asio::io_context& context, double cpu_share) {
    constexpr int low_priority = 10;
    constexpr auto burst = std::chrono::milliseconds(100);
    setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), low_priority);
    rate_limiter cpu_limiter;
    for (double cpu_seconds = get_thread_cpu_seconds(); context.run_one() != 0;) {
        const double previous_cpu_seconds = std::exchange(cpu_seconds, get_thread_cpu_seconds());
        cpu_limiter.consume(cpu_seconds - previous_cpu_seconds, cpu_share,
                            std::chrono::steady_clock::now() - from_seconds(cpu_seconds - previous_cpu_seconds));
        std::this_thread::sleep_until(cpu_limiter.get_available_time(burst));
    }
}

void run_thread(asio::io_context& context, const std::string& name, double cpu_share) {
    pthread_setname_np(pthread_self(), name.c_str());
    while (!context.stopped()) {
        try {
            if (cpu_share < 1) {
                run_with_cpu_limit(context, cpu_share);
            } else {
                context.run();
            }
        } catch (const std::exception& error) {
            common::report_internal_error("a job on the thread " + name, error);
        }
    }
}

}  // namespace

struct event_loop::impl {
    asio::io_context context{1};
    asio::executor_work_guard<asio::io_context::executor_type> work_guard{context.get_executor()};
    std::thread thread;
};

event_loop::event_loop(const std::string& name, double cpu_share) {
    // The first timer opens the loop's file descriptors. Do it now, before the descriptor limit can be reached.
    post_at(clock::now(), [] {});
    impl_->thread = std::thread(run_thread, std::ref(impl_->context), name, cpu_share);
}

event_loop::~event_loop() {
    stop();
}

void event_loop::post(std::move_only_function<void()> job) {
    asio::post(impl_->context, std::move(job));
}

void event_loop::post_at(clock::time_point start_time, std::move_only_function<void()> job) {
    const auto owned_timer = std::make_shared<timer>(impl_->context.get_executor(), start_time);
    owned_timer->async_wait(
        [owned_timer, job = std::move(job)](boost::system::error_code /*never cancelled*/) mutable { job(); });
}

void event_loop::post_periodic(clock::duration interval, std::function<void()> job) {
    post_at(clock::now() + interval, [this, interval, job = std::move(job)] {
        post_periodic(interval, job);
        job();
    });
}

void event_loop::stop() {
    impl_->context.stop();
    if (impl_->thread.joinable()) impl_->thread.join();
}

asio::io_context& event_loop::get_context() {
    return impl_->context;
}

}  // namespace quadscope::common
