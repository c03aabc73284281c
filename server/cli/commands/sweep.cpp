// `ctl sweep`: the statistics of one tick under each combination of some parameters' values.
#include <algorithm>
#include <atomic>
#include <boost/algorithm/string.hpp>
#include <csignal>

#include "cli/option_parsing.hpp"
#include "cli/row_printer.hpp"
#include "client/rpc_client.hpp"

namespace quadscope::cli {
namespace {

using protocol::json;

constexpr std::size_t max_combination_count = 10'000;

std::atomic<bool> is_interrupted = false;

struct sweep_plan {
    std::vector<std::string> names;
    std::vector<json> combinations{json::object()};  ///< The last name changes fastest.
};

sweep_plan parse_sweep_plan(const std::vector<std::string>& assignments) {
    if (assignments.empty()) throw std::invalid_argument("sweep needs values, as in: sweep capacity=1,2,4,8");
    sweep_plan plan;
    for (const auto& assignment : assignments) {
        const auto [name, list] = split_assignment(assignment);
        plan.names.push_back(name);
        std::vector<std::string> values;
        boost::split(values, list, boost::is_any_of(","));
        if (plan.combinations.size() * values.size() > max_combination_count) {
            throw std::invalid_argument("a sweep is limited to " + std::to_string(max_combination_count) +
                                        " combinations");
        }
        std::vector<json> extended_combinations;
        for (const auto& start : plan.combinations) {
            for (const auto& value : values) extended_combinations.emplace_back(start)[name] = parse_value(value);
        }
        plan.combinations = std::move(extended_combinations);
    }
    return plan;
}

/// The first sample, with each time replaced by the median of all.
json summarize_samples(std::vector<json> samples) {
    auto row = samples.front();
    // These say nothing about the parameters in a paused room.
    row.erase("encode_us");
    row.erase("tick_rate");
    for (auto cell = row.begin(); cell != row.end(); ++cell) {
        if (!cell.key().ends_with("_us")) continue;
        const auto middle = samples.begin() + static_cast<std::ptrdiff_t>(samples.size() / 2);
        std::ranges::nth_element(samples, middle, {},
                                 [&](const json& stats) { return stats[cell.key()].get<double>(); });
        *cell = (*middle)[cell.key()];
    }
    return row;
}

/// Samples round-robin, so that temporary system load affects all combinations equally.
std::vector<std::vector<json>> collect_samples(client::rpc_client& connection, const sweep_plan& plan,
                                               std::size_t round_count) {
    std::vector<std::vector<json>> samples(plan.combinations.size());
    for (std::size_t round = 0; round < round_count; ++round) {
        for (std::size_t index = 0; index < samples.size(); ++index) {
            if (is_interrupted) throw std::runtime_error("the sweep was interrupted");
            connection.call("params.set", plan.combinations[index]);
            samples[index].push_back(connection.call("stats.get"));
        }
    }
    return samples;
}

}  // namespace

void run_sweep(const ctl_options& options) {
    const auto plan = parse_sweep_plan(options.assignments);
    client::rpc_client connection(get_server_url(options.remote));
    const auto initial_state = connection.call("room.describe");
    const auto restore = [&] {
        connection.call("params.set", initial_state["params"]);
        if (initial_state["paused"] == false) connection.call("sim.resume");
    };

    // The first SIGINT restores the room's state before exit. A second one terminates immediately.
    std::signal(SIGINT, [](int /*signal*/) {
        is_interrupted = true;
        std::signal(SIGINT, SIG_DFL);
    });
    connection.call("sim.pause");
    std::vector<std::vector<json>> samples;
    try {
        samples = collect_samples(connection, plan, options.samples);
    } catch (const std::runtime_error&) {
        restore();
        throw;
    }
    restore();

    row_printer printer(options.is_csv, plan.names);
    for (std::size_t index = 0; index < samples.size(); ++index) {
        auto row = summarize_samples(std::move(samples[index]));
        row.update(plan.combinations[index]);
        printer.print(row);
    }
}

}  // namespace quadscope::cli
