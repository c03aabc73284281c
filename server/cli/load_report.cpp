#include "cli/load_report.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "cli/terminal.hpp"
#include "protocol/rpc/text_format.hpp"

namespace quadscope::cli {
namespace {

using protocol::json;

/// A thread above this CPU utilization cannot read frames as fast as they arrive.
constexpr double saturated_cpu_fraction = 0.9;

json round_to_hundredths(std::optional<double> value) {
    return value ? json(std::round(*value * 100) / 100) : json();
}

json summarize_group(loadtest::client_statistics group) {
    std::ranges::sort(group.frame_rates);
    const auto get_rate_at = [&](std::size_t rank) {
        return round_to_hundredths(group.frame_rates.empty() ? 0 : group.frame_rates[rank]);
    };
    return {{"fps", {{"min", get_rate_at(0)}, {"p50", get_rate_at(group.frame_rates.size() / 2)}}},
            {"age_ms",
             {{"p50", round_to_hundredths(group.frame_ages.get_quantile(0.5))},
              {"p99", round_to_hundredths(group.frame_ages.get_quantile(0.99))}}}};
}

}  // namespace

json build_report(const loadtest::worker_statistics& statistics, const loadtest_options& options, double cpu) {
    // The thresholds are about the healthy viewers, unless there are none.
    auto report = summarize_group(statistics.healthy.frame_rates.empty() ? statistics.slow : statistics.healthy);
    if (!statistics.slow.frame_rates.empty()) {
        report["slow"] = summarize_group(statistics.slow);
        report["slow"]["viewers"] = statistics.slow.frame_rates.size();
    }
    std::size_t errors = 0;
    for (const auto& [reason, count] : statistics.errors) errors += count;
    report.update({{"viewers", options.viewers},
                   {"connected", statistics.connected},
                   {"errors", errors},
                   {"error_reasons", statistics.errors},
                   {"bytes_per_second", std::llround(statistics.bytes_per_second)},
                   {"generator_cpu", round_to_hundredths(cpu)},
                   {"generator_limited", statistics.max_thread_cpu >= saturated_cpu_fraction}});
    return report;
}

void print_table(const json& report) {
    const auto print_row = [](std::string_view label, const std::string& text) {
        print_line(std::format("{:<22}{}", label, text));
    };
    const auto print_rate_and_age = [&](std::string_view indent, const json& group) {
        const auto &fps = group["fps"], &age = group["age_ms"];
        print_row(std::format("{}frames a second", indent),
                  std::format("min {}, median {}", fps["min"].dump(), fps["p50"].dump()));
        print_row(std::format("{}frame age, ms", indent),
                  std::format("median {}, p99 {}", age["p50"].dump(), age["p99"].dump()));
    };
    print_row("connected", report["connected"].dump() + " of " + report["viewers"].dump());
    print_rate_and_age("", report);
    if (report.contains("slow")) {
        print_row("slow viewers", report["slow"]["viewers"].dump());
        print_rate_and_age("  ", report["slow"]);
    }
    print_row("received", std::format("{:.2f} MB a second", report["bytes_per_second"].get<double>() / 1e6));
    print_row("errors", report["errors"].dump());
    print_row("generator CPU", std::format("{:.0f} % of a core", report["generator_cpu"].get<double>() * 100));
    if (report["generator_limited"]) {
        print_line("The load generator was CPU-bound. Increase --threads, or run it on a separate machine.");
    }
}

std::vector<std::string> find_failures(const json& report, const loadtest::worker_statistics& statistics,
                                       const loadtest_options& options) {
    std::vector<std::string> failures;
    failures.reserve(statistics.errors.size());
    for (const auto& [reason, count] : statistics.errors) {
        failures.push_back(std::format("{} of {} viewers failed: {}", count, options.viewers, reason));
    }
    if (const auto& min_fps = report["fps"]["min"]; options.min_fps && min_fps < *options.min_fps) {
        failures.push_back(std::format("the minimum frame rate, {}, is below --min-fps {}", min_fps.dump(),
                                       protocol::format_number(*options.min_fps)));
    }
    if (const auto& age = report["age_ms"]["p99"]; options.max_age_ms && (age.is_null() || age > *options.max_age_ms)) {
        failures.push_back(std::format("the p99 frame age, {}, misses --max-age-ms {}", age.dump(),
                                       protocol::format_number(*options.max_age_ms)));
    }
    return failures;
}

}  // namespace quadscope::cli
