#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/candidate.hpp"

namespace quadscope::tuner {

struct measurement {
    candidate config;
    unsigned depth = 0;  ///< The actual depth of the index.
    double build_us = 0;
    double query_us = 0;  ///< The time of one query.
    double total_us = 0;  ///< The time of a build and its queries.
    std::size_t bytes = 0;
    std::size_t rounds = 0;
    std::optional<double> noise;   ///< As a fraction of `total_us`.
    bool is_within_noise = false;  ///< Compared with the best; false for the best itself.
    std::string code;
};

struct result {
    std::size_t items = 0, measured_items = 0;
    bool holds_boxes = false, is_float = false;
    query_kind kind = query_kind::box;
    std::size_t k = 0;
    double query_size = 0;
    std::uint64_t queries = 0;
    double hits = 0;                      ///< The mean for one query.
    std::size_t skipped = 0;              ///< Candidates that the time budget excluded.
    std::vector<measurement> candidates;  ///< Fastest first. The library's default is among them.

    const measurement& get_best() const { return candidates.front(); }
};

enum class baseline_relation : std::uint8_t { same, tied, percent_longer, times_as_long };

/// What the verdict says, in no language. The indices are into `result::candidates`.
struct comparison {
    std::size_t baseline_index = 0;  ///< The library's default if a tree wins, and otherwise the best tree.
    baseline_relation relation = baseline_relation::same;
    double amount = 0;                      ///< The percentage or the factor, rounded for display.
    std::vector<std::size_t> tied_indices;  ///< The other candidates within noise of the best.
};

comparison compare_with_baseline(const result& results);

/// Returns a few sentences that name the fastest candidate, its speedup, and the candidates within noise of it.
std::string format_verdict(const result& results);

/// Formats with three significant digits and a unit, such as "1.25 ms".
std::string format_duration(double microseconds);
std::string format_bytes(std::size_t bytes);

}  // namespace quadscope::tuner
