#pragma once

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>

/// Expands `instantiate(index)` for each point index type.
#define QUADSCOPE_FOR_EACH_POINT_INDEX(instantiate)                                               \
    instantiate(point_tree<float>) instantiate(point_tree<double>) instantiate(point_grid<float>) \
        instantiate(point_grid<double>)
