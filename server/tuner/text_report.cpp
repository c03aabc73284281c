#include "tuner/text_report.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <format>
#include <sstream>
#include <utility>

#include "protocol/rpc/text_format.hpp"

namespace quadscope::tuner {
namespace {

constexpr std::size_t line_width = 80;

std::string wrap_text(const std::string& paragraph) {
    std::istringstream words(paragraph);
    std::string text, line;
    for (std::string word; words >> word; line += word) {
        if (line.size() + word.size() >= line_width) text += std::exchange(line, {}) + '\n';
        if (!line.empty()) line += ' ';
    }
    return text + line + '\n';
}

std::string describe_query(const result& results, std::string_view unit) {
    const auto size = std::format("{}{} (--query-size)", protocol::format_number(results.query_size), unit);
    switch (results.kind) {
        case query_kind::box:
            return std::format("a square of side {} around an item", size);
        case query_kind::radius:
            return std::format("a circle of radius {} around an item", size);
        case query_kind::nearest:
            return std::format("a search for the {} (--k) nearest to an item", results.k);
        case query_kind::pairs:
            break;
    }
    return results.holds_boxes ? "a search for all pairs that touch" : "a search for all pairs within " + size;
}

std::string format_summary(const result& results, std::string_view unit) {
    const auto* noun =
        results.holds_boxes ? (results.items == 1 ? "box" : "boxes") : (results.items == 1 ? "point" : "points");
    auto text =
        std::format("{} {} as {}. Queries for each rebuild (--queries): {}. Each is {}, and finds {:.1f} on average.",
                    results.items, noun, results.is_float ? "float" : "double", results.queries,
                    describe_query(results, unit), results.hits);
    if (results.measured_items != results.items) {
        text += std::format(" The figures are estimates, scaled up from a sample of {}.", results.measured_items);
    }
    if (results.skipped > 0) text += std::format(" Candidates left out for lack of time: {}.", results.skipped);
    return wrap_text(text);
}

std::string format_table(const result& results) {
    constexpr std::string_view row = "{:<8} {:>8} {:>9} {:>8} {:>8} {:>8} {:>8}  {}\n";
    auto text = std::format(row, "index", "capacity", "max_depth", "build", "query", "total", "memory", "against best");
    for (const auto& entry : results.candidates) {
        const double ratio = entry.total_us / results.get_best().total_us;
        auto comparison = &entry == &results.get_best() ? "best" : std::format("{:.{}f}x", ratio, ratio < 10 ? 2 : 0);
        if (entry.is_within_noise) comparison = "within noise";
        if (entry.config == get_default_candidate(results.holds_boxes)) comparison += ", default";
        text += std::format(row, get_index_name(entry.config.index),
                            entry.config.index == index_kind::scan ? "-" : std::to_string(entry.config.capacity),
                            entry.config.max_depth, format_duration(entry.build_us), format_duration(entry.query_us),
                            format_duration(entry.total_us), format_bytes(entry.bytes), comparison);
    }
    return text;
}

/// Plots total time against capacity, both logarithmic. The slowest candidates are clamped to the top row, so that the
/// fastest can be distinguished.
std::string format_plot(const result& results) {
    constexpr int rows = 13, rows_per_doubling = 4, column_width = 5;
    std::map<std::uint32_t, std::size_t> columns;
    for (const auto& entry : results.candidates) {
        if (entry.config.index != index_kind::scan) columns[entry.config.capacity] = 0;
    }
    std::string axis;
    for (auto& [capacity, column] : columns) {
        column = axis.size();
        axis += std::format("{:>{}}", capacity, column_width);
    }

    const double best = results.get_best().total_us;
    const auto get_plot_row = [&](const measurement& entry) {
        return std::min<long>(std::lround(std::log2(entry.total_us / best) * rows_per_doubling), rows - 1);
    };
    std::vector<std::string> lines(rows, std::string(axis.size(), ' '));
    for (const auto& entry : results.candidates) {
        auto& line = lines[get_plot_row(entry)];
        if (entry.config.index == index_kind::scan) {
            std::ranges::replace(line, ' ', '-');
            continue;
        }
        // Each kind of mark has its own offset in the column, so none overwrites another kind.
        constexpr std::string_view marks = "qgQ";
        const std::size_t kind = entry.config.index == index_kind::grid ? 1 : entry.config.limits_depth() ? 0 : 2;
        line[columns[entry.config.capacity] + column_width - marks.size() + kind] = marks[kind];
    }

    std::string text = "Total by capacity: Q quadtree, q quadtree of limited depth, g grid, --- scan\n";
    for (int row = rows - 1; row >= 0; --row) {
        auto label =
            row % 2 == 0 ? format_duration(best * std::exp2(static_cast<double>(row) / rows_per_doubling)) : "";
        if (row == rows - 1) label.insert(0, ">= ");
        const std::string_view line = lines[row];
        text += std::format("{:>10} |{}\n", label, line.substr(0, line.find_last_not_of(' ') + 1));
    }
    return text + std::format("{:>10} +{}\n{:>10}  {}\n", "", std::string(axis.size(), '-'), "capacity", axis);
}

}  // namespace

std::string format_text_report(const result& results, std::string_view unit) {
    return std::format("{}\n{}\n{}\n{}\n#include <{}>\n{}", format_summary(results, unit), format_table(results),
                       format_plot(results), wrap_text(format_verdict(results)),
                       get_header_name(results.get_best().config, results.holds_boxes), results.get_best().code);
}

}  // namespace quadscope::tuner
