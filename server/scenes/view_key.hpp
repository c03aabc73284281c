// A frame is a pure function of a scene's state and a view key. Keys are coarse, so that viewers share frames.
#pragma once

#include <cstddef>
#include <optional>

#include "protocol/frames/tile_range.hpp"
#include "queries/query_shape.hpp"

namespace quadscope::scenes {

using queries::nearest_query;
using queries::query_shape;

/// A density frame includes individual hits if there are at most this many.
inline constexpr std::size_t max_hits_over_density = 500;

/// The coarsest level of detail, for slow connections. Each level keeps about a quarter of the data.
inline constexpr unsigned max_lod_level = 2;

/// The view that a viewer requested.
struct viewport {
    unsigned width = 1, height = 1;  ///< Device pixels.
    std::optional<box<double>> view;
    std::optional<query_shape> own_query;
};

struct view_key {
    protocol::tile_range area;
    unsigned point_level = 0;  ///< The level whose tiles have a diagonal of at most one device pixel.
    unsigned lod_level = 0;
    std::optional<query_shape> own_query;

    /// Whether this is one of the few widely shared keys: the whole world, a common `point_level` and no `own_query`.
    bool is_common() const;
    bool operator==(const view_key&) const = default;
};

struct view_key_hash {
    std::size_t operator()(const view_key& key) const;
};

view_key make_view_key(const viewport& requested, const box<double>& world, unsigned lod_level);

}  // namespace quadscope::scenes
