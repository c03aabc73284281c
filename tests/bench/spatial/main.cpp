#include <cstdint>
#include <cstdio>
#include <exception>
#include <set>
#include <span>
#include <stdexcept>
#include <string>

#include <hwy/targets.h>

#include "benchmarks.hpp"
#include "timed_index.hpp"

namespace {

void force_simd_target(const std::string& name) {
    std::string available;
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        if (name == hwy::TargetName(target)) return hwy::SetSupportedTargetsForTest(target);
        available += std::string(" ") + hwy::TargetName(target);
    }
    throw std::invalid_argument("--simd must be one of" + available + ", got " + name);
}

bool run_benchmarks(std::span<char*> arguments) {
    using namespace quadscope::bench;
    benchmark_options options;
    std::string selected_suite;
    for (std::size_t i = 0; i < arguments.size(); i += 2) {
        const std::string name = arguments[i];
        if (i + 1 == arguments.size()) throw std::invalid_argument(name + " needs a value");
        const std::string value = arguments[i + 1];
        if (name == "--only" &&
            std::set<std::string>{"textbook", "peers", "matrix", "live", "boxes", "scaling"}.contains(value)) {
            selected_suite = value;
        } else if (name == "--points") {
            options.point_count = std::stoul(value);
        } else if (name == "--cells") {
            options.cell_filter = value;
            selected_suite = "matrix";
        } else if (name == "--data") {
            options.data_path = value;
        } else if (name == "--javascript") {
            options.javascript_path = value;
        } else if (name == "--simd") {
            force_simd_target(value);
        } else {
            throw std::invalid_argument(
                "options are --only textbook|peers|matrix|live|boxes|scaling, --cells VALUE,..., --data FILE, "
                "--points N, --simd TARGET, --javascript FILE");
        }
    }

    if (selected_suite == "scaling") {
        print_scaling();
        return true;
    }
    std::printf("SIMD target: %s\n\n", hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
    report out;
    if (selected_suite.empty() || selected_suite == "textbook") compare_with_naive_quadtree(out);
    if (selected_suite.empty() || selected_suite == "peers") compare_with_baselines(out, options);
    if (selected_suite.empty() || selected_suite == "matrix") {
        peer_lists peers;
        add_boost_peers(peers);
        add_nanoflann_peers(peers);
        add_cell_list_peers(peers);
        time_point_matrix(out, options, peers);
    }
    if (selected_suite.empty() || selected_suite == "live") time_large_builds(out);
    if (selected_suite.empty() || selected_suite == "boxes") compare_box_trees(out);
    return out.passed();
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return run_benchmarks({argv + 1, argv + argc}) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "spatial_bench: %s\n", error.what());
        return 2;
    }
}
