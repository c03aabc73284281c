#include <cstdio>

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>

#include "benchmarks.hpp"
#include "workload.hpp"

namespace quadscope::bench {
namespace {

constexpr std::size_t point_count = 2'000'000;

template <class Work>
double measure_median_seconds(Work work, double min_total_seconds) {
    const std::vector<double> runs = time_runs(work, min_total_seconds, 5);
    return runs[runs.size() / 2];
}

template <class Index>
void time_index(const std::string& name, unsigned max_depth, unsigned threads, support::distribution kind,
                const points& input_points) {
    constexpr box<double> area{0.6, 0.4, 0.86, 0.6};  // Over the middle of a swarm.
    Index index({box<float>{0, 0, 1, 1}, 16, max_depth, threads});
    const double build_seconds = measure_median_seconds([&] { index.build(input_points.xs, input_points.ys); }, 0.25);
    const double measure_seconds = measure_median_seconds([&] { static_cast<void>(index.measure(area)); }, 0.01);
    report::print_row({std::string(to_string_view(kind)), name, std::to_string(threads),
                       format_number(build_seconds * 1e3), format_number(measure_seconds * 1e6),
                       format_number(static_cast<double>(index.memory_bytes()) / point_count)});
}

}  // namespace

void time_large_builds(report& /*out*/) {
    using support::distribution;
    report::print_section("Two million points", "Capacity 16 and depth 12, as in the live scene; medians.");
    report::print_table_header(
        {"Points", "Index", "Threads", "Build, ms", "Statistics of a 0.26 x 0.2 box, µs", "Bytes a point"});
    for (const distribution kind : {distribution::swarms, distribution::uniform, distribution::stacked}) {
        const points input_points = support::make_points<float>(kind, point_count);
        for (const unsigned threads : {1, 2})
            time_index<point_tree<float>>("point_tree", 12, threads, kind, input_points);
        time_index<point_grid<float>>("point_grid", 12, 2, kind, input_points);
        time_index<point_grid<float>>("scan", 0, 2, kind, input_points);
    }
    std::printf("\n");
}

}  // namespace quadscope::bench
