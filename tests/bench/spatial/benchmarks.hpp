#pragma once

#include <cstddef>
#include <string>

#include "report.hpp"

namespace quadscope::bench {

struct peer_lists;

struct benchmark_options {
    std::size_t point_count = 0;  ///< The only size of the baseline comparison; 0 for all sizes.
    std::string javascript_path;  ///< Path of javascript_baselines.mjs; empty to skip those baselines.
    std::string cell_filter;      ///< Comma-separated values of the matrix's dimensions; empty for all cells.
    std::string data_path;        ///< A text file of points for the matrix's `real` cells; empty to skip them.
};

void compare_with_naive_quadtree(report& out);
void compare_with_baselines(report& out, const benchmark_options& options);
void time_point_matrix(report& out, const benchmark_options& options, const peer_lists& peers);
void time_large_builds(report& out);
void compare_box_trees(report& out);
void print_scaling();

}  // namespace quadscope::bench
