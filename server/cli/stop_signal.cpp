#include "cli/stop_signal.hpp"

#include <pthread.h>

#include <csignal>
#include <cstdlib>

namespace quadscope::cli {

stop_signal::stop_signal() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    thread_ = std::thread([this, signals] {
        pthread_setname_np(pthread_self(), "signals");
        int received = 0;
        sigwait(&signals, &received);
        if (is_exit_immediate_) std::_Exit(EXIT_SUCCESS);
    });
}

stop_signal::~stop_signal() {
    if (!thread_.joinable()) return;
    disable_immediate_exit();
    pthread_kill(thread_.native_handle(), SIGINT);
    wait();
}

}  // namespace quadscope::cli
