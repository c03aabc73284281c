#pragma once

#include <quadscope/detail/grid_layout.hpp>
#include <quadscope/point_index.hpp>

namespace quadscope {

/// A uniform grid of 2^d x 2^d cells, where d is the minimum depth at which a cell holds at most `capacity` points on
/// average, limited to `max_depth` and to 12. Its cells are exposed as a complete quadtree of depth d. With `max_depth`
/// 0, every query is a linear scan.
template <class T>
using point_grid = point_index<T, detail::grid_layout<T>>;

}  // namespace quadscope
