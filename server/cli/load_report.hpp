#pragma once

#include "cli/commands.hpp"
#include "loadtest/load_statistics.hpp"
#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::cli {

/// What `loadtest --json` prints. `cpu` is the generator's, in cores.
protocol::json build_report(const loadtest::worker_statistics& statistics, const loadtest_options& options, double cpu);

void print_table(const protocol::json& report);

/// Returns one message for each error reason and each violated threshold.
std::vector<std::string> find_failures(const protocol::json& report, const loadtest::worker_statistics& statistics,
                                       const loadtest_options& options);

}  // namespace quadscope::cli
