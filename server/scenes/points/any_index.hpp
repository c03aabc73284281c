#pragma once

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>
#include <variant>

namespace quadscope::scenes::points {

/// A scan is a grid of one cell.
using any_index = std::variant<point_tree<float>, point_grid<float>>;

}  // namespace quadscope::scenes::points
