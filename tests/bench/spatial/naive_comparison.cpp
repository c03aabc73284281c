#include <cstdio>
#include <optional>
#include <utility>

#include <quadscope/point_tree.hpp>
#include <support/pointer_quadtree.hpp>

#include "benchmarks.hpp"
#include "workload.hpp"

namespace quadscope::bench {

void compare_with_naive_quadtree(report& out) {
    constexpr box<float> world{0, 0, 1, 1};
    constexpr std::uint32_t capacity = 4;
    constexpr unsigned max_depth = 7;
    constexpr double no_target = 0;
    constexpr std::pair<std::size_t, double> targets[]{
        {260, no_target}, {800, no_target}, {10'000, 10}, {100'000, 10}, {1'000'000, 5}};

    report::print_section("Beside a textbook quadtree",
                          "Rebuilding the same tree of `swarms`, with capacity 4 and depth 7, on one thread.");
    report::print_table_header({"Points", "Pointer quadtree, µs", "point_tree, µs", "Lead", "Target"});
    for (const auto& [count, target] : targets) {
        support::point_sampler source(support::distribution::swarms, 1);
        const std::vector<points> frames = make_frames(source, count);
        const auto measure_microseconds = [&](auto rebuild) {
            const double seconds = measure_min_seconds([&] {
                for (const points& frame : frames) rebuild(frame);
            });
            return seconds * 1e6 / static_cast<double>(frames.size());
        };

        std::optional<support::pointer_quadtree<float>> naive_tree;
        point_tree<float> tree({world, capacity, max_depth});
        const double naive_microseconds =
            measure_microseconds([&](const points& p) { naive_tree.emplace(p, world, capacity, max_depth); });
        const double tree_microseconds = measure_microseconds([&](const points& p) { tree.build(p.xs, p.ys); });
        out.require(support::collect_leaves(tree) == naive_tree->leaves(),
                    "the trees differ at " + format_with_commas(count));
        report::print_row(
            {format_with_commas(count), format_number(naive_microseconds), format_number(tree_microseconds),
             format_number(naive_microseconds / tree_microseconds) + "x",
             target == no_target ? "none" : out.check_speedup(naive_microseconds / tree_microseconds, target)});
    }
    std::printf("\n");
}

}  // namespace quadscope::bench
