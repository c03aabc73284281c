// Boxes of longitudes and latitudes that may cross the antimeridian.
#pragma once

#include <span>

#include <quadscope/globe.hpp>

namespace quadscope::globe {

/// Returns the box to store in a box_tree for `item`: the full width of `world` if it crosses the antimeridian.
constexpr box<double> get_unwrapped_bounds(const box<double>& item) {
    return crosses_antimeridian(item) ? box<double>{world.x0, item.y0, world.x1, item.y1} : item;
}

/// Like `touches`, but either box may cross the antimeridian.
constexpr bool intersects_wrapped(const box<double>& area, const box<double>& item) {
    if (crosses_antimeridian(item)) {
        return intersects_wrapped(area, {item.x0, item.y0, world.x1, item.y1}) ||
               intersects_wrapped(area, {world.x0, item.y0, item.x1, item.y1});
    }
    if (!crosses_antimeridian(area)) return touches(area, item);
    return (area.x0 <= item.x1 || item.x0 <= area.x1) && area.y0 <= item.y1 && item.y0 <= area.y1;
}

/// Makes a query on the globe test `by_id[id]` in place of the stored box, which must contain it. These boxes may cross
/// the antimeridian. An empty span has no effect.
struct exact_boxes {
    std::span<const box<double>> by_id;
};

}  // namespace quadscope::globe
