#include "tuner/result.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "protocol/rpc/text_format.hpp"

namespace quadscope::tuner {
namespace {

std::string format_relation(const comparison& compared) {
    if (compared.relation == baseline_relation::tied) return "is within noise of it";
    return std::format("takes {} {}", protocol::format_number(compared.amount),
                       compared.relation == baseline_relation::percent_longer ? "% longer" : "times as long");
}

}  // namespace

std::string format_duration(double microseconds) {
    if (microseconds < 0.9995) return std::format("{:.3g} ns", microseconds * 1e3);
    if (microseconds < 999.5) return std::format("{:.3g} µs", microseconds);
    if (microseconds < 999.5e3) return std::format("{:.3g} ms", microseconds / 1e3);
    return std::format("{:.{}f} s", microseconds / 1e6, microseconds < 10e6 ? 2 : 0);
}

std::string format_bytes(std::size_t bytes) {
    const auto size = static_cast<double>(bytes);
    if (bytes < 1000) return std::format("{} B", bytes);
    if (size < 999.5e3) return std::format("{:.3g} kB", size / 1e3);
    return size < 999.5e6 ? std::format("{:.3g} MB", size / 1e6) : std::format("{:.3g} GB", size / 1e9);
}

comparison compare_with_baseline(const result& results) {
    const auto& all = results.candidates;
    const bool is_best_a_tree = results.get_best().config.index == index_kind::quadtree;
    const auto baseline = std::ranges::find_if(all, [&](const measurement& entry) {
        return is_best_a_tree ? entry.config == get_default_candidate(results.holds_boxes)
                              : entry.config.index == index_kind::quadtree;
    });
    comparison compared{.baseline_index = static_cast<std::size_t>(baseline - all.begin())};
    const double ratio = baseline->total_us / results.get_best().total_us;
    if (baseline->is_within_noise) {
        compared.relation = baseline_relation::tied;
    } else if (ratio >= 2) {
        compared.relation = baseline_relation::times_as_long;
        compared.amount = ratio < 10 ? std::round(10 * ratio) / 10 : std::round(ratio);
    } else if (compared.baseline_index > 0) {
        compared.relation = baseline_relation::percent_longer;
        compared.amount = std::round(100 * (ratio - 1));
    }
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (all[index].is_within_noise && index != compared.baseline_index) compared.tied_indices.push_back(index);
    }
    return compared;
}

std::string format_verdict(const result& results) {
    const auto& all = results.candidates;
    const auto& best = results.get_best();
    auto text =
        std::format("{} wins, with {} for a rebuild and {} {}.", describe_candidate(best.config),
                    format_duration(best.total_us), results.queries, results.queries == 1 ? "query" : "queries");
    text.front() = 'A';

    const auto compared = compare_with_baseline(results);
    const auto& baseline = all[compared.baseline_index];
    if (compared.relation == baseline_relation::same) {
        text += " That is the library's default.";
    } else if (best.config.index == index_kind::quadtree) {
        text += std::format(" The library's default {}.", format_relation(compared));
    } else {
        text += std::format(" The best tree, {}, {}.", describe_candidate(baseline.config), format_relation(compared));
    }

    const auto& tied = compared.tied_indices;
    if (tied.empty()) return text;
    return text + std::format(" {}: {}{}.",
                              baseline.is_within_noise ? "Also within noise" : "Within noise of the winner",
                              describe_candidate(all[tied.front()].config),
                              tied.size() > 1 ? std::format(", and {} more", tied.size() - 1) : "");
}

}  // namespace quadscope::tuner
