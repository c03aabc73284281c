// The arguments and results of the queries of box_index and box_tree.
#pragma once

#include <cstdint>
#include <limits>

#include <quadscope/geometry.hpp>
#include <quadscope/query_types.hpp>

namespace quadscope {

/// The points origin + t x direction, for t from 0 to `max_t`.
template <class T>
struct ray {
    point<T> origin, direction;
    T max_t = std::numeric_limits<T>::infinity();
};

/// `bounds` translated by t x direction, for t from 0 to `max_t`.
template <class T>
struct swept_box {
    box<T> bounds;
    point<T> direction;
    T max_t = std::numeric_limits<T>::infinity();
};

struct ray_hit {
    std::uint32_t id;
    double t;  ///< The ray parameter at the entry point; 0 if the origin is inside the box.
    friend bool operator==(const ray_hit&, const ray_hit&) = default;
};

/// The first contact of a ray or a swept box with a box.
struct surface_hit {
    std::uint32_t id;
    double t;
    /// The outward unit normal of the edge that is hit; along x at a corner. Zero if the shapes touch at t = 0 and the
    /// motion does not cross an edge inward there.
    point<double> normal;
    friend bool operator==(const surface_hit&, const surface_hit&) = default;
};

/// The categories that a box belongs to, and those that it collides with. Each bit is one category.
struct collision_filter {
    std::uint32_t category = 1;
    std::uint32_t mask = std::numeric_limits<std::uint32_t>::max();
    friend bool operator==(const collision_filter&, const collision_filter&) = default;
};

/// Whether each filter's mask has one of the other's categories.
constexpr bool can_collide(const collision_filter& a, const collision_filter& b) {
    return (a.category & b.mask) != 0 && (b.category & a.mask) != 0;
}

/// Restricts a query to the boxes whose category has one of `bits`.
struct category_mask {
    std::uint32_t bits;
};

}  // namespace quadscope
