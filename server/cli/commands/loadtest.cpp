#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <deque>
#include <format>
#include <print>
#include <thread>

#include "cli/load_report.hpp"
#include "cli/option_parsing.hpp"
#include "cli/terminal.hpp"
#include "common/process_limits.hpp"
#include "loadtest/load_worker.hpp"
#include "protocol/rpc/text_format.hpp"

namespace quadscope::cli {
namespace {

using common::clock;

constexpr auto connect_timeout = std::chrono::seconds(3);
/// Lets the viewers' flow-control windows grow before the measurement. Truncated at `connect_timeout`.
constexpr auto warmup_duration = std::chrono::milliseconds(1000);

template <class Getter>
auto sum_counter(const std::deque<loadtest::load_worker>& workers, Getter get_count) {
    std::uint64_t sum = 0;
    for (const auto& worker : workers) sum += std::invoke(get_count, worker);
    return sum;
}

/// Overwrites the current line on a terminal, and otherwise appends a line.
void show_progress(const std::string& line) {
    std::print(stderr, "{}{}", line, isatty(STDERR_FILENO) != 0 ? "\033[K\r" : "\n");
}

void wait_for_connections(const std::deque<loadtest::load_worker>& workers, std::size_t viewers) {
    const auto deadline = clock::now() + connect_timeout;
    show_progress(std::format("connecting {} viewers", viewers));
    while (clock::now() < deadline && sum_counter(workers, &loadtest::load_worker::get_connected_count) +
                                              sum_counter(workers, &loadtest::load_worker::get_failed_count) <
                                          viewers) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    if (sum_counter(workers, &loadtest::load_worker::get_connected_count) > 0) {
        std::this_thread::sleep_until(std::min(deadline, clock::now() + warmup_duration));
    }
}

void wait_while_measuring(const std::deque<loadtest::load_worker>& workers, const loadtest_options& options) {
    const auto start = clock::now();
    const auto end = start + common::from_seconds(options.seconds);
    for (auto interval_start = start;
         interval_start < end && sum_counter(workers, &loadtest::load_worker::get_failed_count) < options.viewers;) {
        const auto previous_frame_count = sum_counter(workers, &loadtest::load_worker::get_frame_count);
        const auto interval_end = std::min(end, interval_start + std::chrono::seconds(1));
        std::this_thread::sleep_until(interval_end);
        const auto rate =
            static_cast<double>(sum_counter(workers, &loadtest::load_worker::get_frame_count) - previous_frame_count) /
            common::to_seconds(interval_end - interval_start);
        show_progress(std::format("{:.0f} of {} s: {} viewers, {:.0f} frames a second in all, {} errors",
                                  common::to_seconds(interval_end - start), options.seconds,
                                  sum_counter(workers, &loadtest::load_worker::get_connected_count), rate,
                                  sum_counter(workers, &loadtest::load_worker::get_failed_count)));
        interval_start = interval_end;
    }
    if (isatty(STDERR_FILENO) != 0) show_progress("");
}

}  // namespace

void run_loadtest(const loadtest_options& options) {
    const client::remote_server server(get_server_url(options.remote));
    constexpr std::size_t reserved_descriptor_count = 64;
    if (const auto open_file_limit = common::raise_open_file_limit();
        open_file_limit < options.viewers + reserved_descriptor_count) {
        throw std::runtime_error(std::format("{} viewers need more than this process's limit of {} open files",
                                             options.viewers, open_file_limit));
    }
    const std::size_t thread_count =
        options.threads != 0 ? options.threads : std::max(1U, common::count_usable_cores() / 2);
    std::deque<loadtest::load_worker> workers;
    for (std::size_t index = 0; index < thread_count; ++index) {
        workers.emplace_back(server, options, options.viewers * index / thread_count,
                             options.viewers * (index + 1) / thread_count);
    }
    wait_for_connections(workers, options.viewers);

    const auto start = clock::now();
    const auto cpu_at_start = std::clock();
    for (auto& worker : workers) worker.start_measuring();
    wait_while_measuring(workers, options);
    loadtest::worker_statistics statistics;
    for (auto& worker : workers) statistics.merge(worker.get_statistics());
    const double cpu_seconds = static_cast<double>(std::clock() - cpu_at_start) / CLOCKS_PER_SEC;

    const auto report = build_report(statistics, options, cpu_seconds / common::to_seconds(clock::now() - start));
    options.is_json ? print_line(protocol::to_text(report)) : print_table(report);
    const auto failures = find_failures(report, statistics, options);
    if (!failures.empty()) throw std::runtime_error(protocol::join_values(failures, "\n"));
}

}  // namespace quadscope::cli
