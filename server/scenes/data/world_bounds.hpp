// Computes the world bounds and the default query, for coordinates of any magnitude.
#pragma once

#include "datasets/geometry_column.hpp"

namespace quadscope::scenes::data {

/// Returns a finite square that contains `extent` with a small margin. Its edges have few significant bits, so that the
/// edges of its cells are exact.
box<double> compute_world_bounds(const box<double>& extent, bool is_geographic);

/// Returns a square that contains `world` and `extent` with a margin, so that it seldom has to grow again.
box<double> grow_world_bounds(const box<double>& world, const box<double>& extent, bool is_geographic);

/// Whether `world` contains `extent`, and its side is at most 8 times that of a world fitted to `extent`.
bool is_world_size_adequate(const box<double>& world, const box<double>& extent, bool is_geographic);

/// Returns the extent without the outermost 1 % of the items on each side, or nullopt if there are no items.
std::optional<box<double>> compute_trimmed_extent(const datasets::geometry_column& items);

/// Returns a box centred on the sampled item nearest the median, sized from the interquartile range.
box<double> compute_default_query(const datasets::geometry_column& items, const box<double>& world);

}  // namespace quadscope::scenes::data
