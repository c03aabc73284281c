#include <algorithm>
#include <array>
#include <cstdio>
#include <limits>

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>

#include "benchmarks.hpp"
#include "quadscope_index.hpp"

namespace quadscope::bench {
namespace {

using support::distribution;

constexpr std::array all_tasks{build, large_box, small_box, nearest};
constexpr std::array<const char*, task_count> task_names{"Build", "0.26 x 0.2 box", "Small box", "Ten nearest"};
constexpr std::array<double, task_count> speedup_targets{15, 5, 3, 2.5};

template <class Index>
result run_quadscope(const std::string& name, const point_options<float>& options, const workload& work) {
    quadscope_adapter<float, Index> adapter(options);
    return run_workload(name, adapter, work);
}

/// A lower bound on the build time of any index that copies its points.
result run_plain_copy(const workload& work) {
    points copy;
    result measured{"plain copy of the coordinates"};
    measured.seconds[build] = measure_min_seconds([&] {
                                  for (const points& frame : work.frames) {
                                      copy = frame;
                                      asm volatile(""
                                                   :
                                                   : "r"(copy.xs.data()), "r"(copy.ys.data())
                                                   : "memory");  // Or the copy is optimized away.
                                  }
                              }) /
                              static_cast<double>(work.frames.size());
    return measured;
}

struct speedup_row {
    std::string data;
    std::array<double, task_count> ratios;
};

speedup_row compare_on_distribution(distribution kind, std::size_t count, report& out,
                                    const benchmark_options& options) {
    const workload work(kind, count);
    // The runs are interleaved, so that a period of background load cannot affect all runs of one index.
    const auto run_tree = [&] { return run_quadscope<point_tree<float>>("**point_tree**", {}, work); };
    result tree = run_tree(), boost, nanoflann;
    for (int round = 0; round < 2; ++round) {
        boost = round == 0 ? run_boost(work) : merge_best_results(boost, run_boost(work));
        tree = merge_best_results(tree, run_tree());
        nanoflann = round == 0 ? run_nanoflann(work) : merge_best_results(nanoflann, run_nanoflann(work));
        tree = merge_best_results(tree, run_tree());
    }
    std::vector<result> results{tree, run_quadscope<point_grid<float>>("point_grid", {.capacity = 16}, work), boost,
                                nanoflann};
    if (!options.javascript_path.empty()) {
        for (const result& baseline : run_javascript(options.javascript_path, work)) results.push_back(baseline);
    }
    results.push_back(run_plain_copy(work));

    speedup_row speedups_by_task{format_with_commas(count) + " " + std::string(to_string_view(kind)), {}};
    for (const result& entry : results) {
        report::print_row({speedups_by_task.data, entry.name, format_number(entry.seconds[build] * 1e3),
                           format_number(entry.seconds[large_box] * 1e6), format_number(entry.seconds[small_box] * 1e9),
                           format_number(entry.seconds[nearest] * 1e9)});
        for (const task t : all_tasks) {
            out.require(entry.seconds[t] == 0 || digests_agree(t, entry.digests[t], tree.digests[t]),
                        entry.name + " disagrees on " + speedups_by_task.data + ": " + task_names[t]);
        }
    }
    for (const task t : all_tasks)
        speedups_by_task.ratios[t] = std::min(boost.seconds[t], nanoflann.seconds[t]) / tree.seconds[t];
    return speedups_by_task;
}

}  // namespace

void compare_with_baselines(report& out, const benchmark_options& options) {
    report::print_section(
        "Beside other point indexes",
        "One thread, float coordinates, the tree at its defaults. Boost and nanoflann get the better of 16 "
        "and 32 points a node in each column.\nSmall boxes and nearest queries follow the data, and a small "
        "box is the square around ten points. All answers are checked to agree.");
    report::print_table_header(
        {"Points", "Index", "Build, ms", "0.26 x 0.2 box, µs", "Small box, ns", "Ten nearest, ns"});
    std::vector<std::size_t> counts{10'000, 100'000, 1'000'000};
    if (options.point_count != 0) counts = {options.point_count};
    std::vector<speedup_row> speedups;
    for (const distribution kind : {distribution::swarms, distribution::clusters}) {
        for (const std::size_t count : counts) speedups.push_back(compare_on_distribution(kind, count, out, options));
    }

    speedup_row worst{"**Worst**", speedups.front().ratios};
    for (const speedup_row& entry : speedups) {
        for (const task t : all_tasks) worst.ratios[t] = std::min(worst.ratios[t], entry.ratios[t]);
    }
    speedups.push_back(worst);
    report::print_table_header(
        {"Lead over the better of Boost and nanoflann", task_names[0], task_names[1], task_names[2], task_names[3]});
    for (const speedup_row& entry : speedups) {
        const auto format_ratio = [&](task t) { return format_number(entry.ratios[t]) + "x"; };
        report::print_row(
            {entry.data, format_ratio(build), format_ratio(large_box), format_ratio(small_box), format_ratio(nearest)});
    }
    const auto check_task = [&](task t) { return out.check_speedup(worst.ratios[t], speedup_targets[t]); };
    report::print_row({"Target", check_task(build), check_task(large_box), check_task(small_box), check_task(nearest)});
    std::printf("\n");
}

}  // namespace quadscope::bench
