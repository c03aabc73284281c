#pragma once

#include <quadscope/detail/tree_layout.hpp>
#include <quadscope/point_index.hpp>

namespace quadscope {

/// A quadtree over points with float or double coordinates, designed to be rebuilt on every frame. A cell splits into
/// four equal children if it holds more than `capacity` points and its depth is below `max_depth`.
template <class T>
using point_tree = point_index<T, detail::tree_layout<T>>;

}  // namespace quadscope
