#pragma once

#include <algorithm>
#include <limits>

// Shapes are closed: touching counts. Distances are computed in double, whatever the coordinate types.
namespace quadscope {

template <class T>
struct point {
    T x, y;
    friend bool operator==(const point&, const point&) = default;
};

/// Empty if x0 > x1 or y0 > y1.
template <class T>
struct box {
    T x0, y0, x1, y1;
    friend bool operator==(const box&, const box&) = default;
};

/// Empty if the radius is negative.
template <class T>
struct circle {
    point<T> center;
    T radius;
    friend bool operator==(const circle&, const circle&) = default;
};

template <class T>
constexpr point<double> to_double(const point<T>& p) {
    return {static_cast<double>(p.x), static_cast<double>(p.y)};
}

template <class T>
constexpr box<double> to_double(const box<T>& b) {
    return {static_cast<double>(b.x0), static_cast<double>(b.y0), static_cast<double>(b.x1), static_cast<double>(b.y1)};
}

template <class T>
constexpr circle<double> to_double(const circle<T>& c) {
    return {to_double(c.center), static_cast<double>(c.radius)};
}

template <class T>
constexpr bool is_empty(const box<T>& b) {
    return b.x0 > b.x1 || b.y0 > b.y1;
}

/// Halves the coordinates first, because their sum may overflow.
template <class T>
constexpr point<T> center_of(const box<T>& b) {
    return {b.x0 / 2 + b.x1 / 2, b.y0 / 2 + b.y1 / 2};
}

/// Half the longer side.
template <class T>
constexpr T half_side_of(const box<T>& b) {
    return std::max(b.x1 / 2 - b.x0 / 2, b.y1 / 2 - b.y0 / 2);
}

/// Returns the bounding box of `a` and `b`.
template <class T>
constexpr box<T> hull(const box<T>& a, const box<T>& b) {
    return {std::min(a.x0, b.x0), std::min(a.y0, b.y0), std::max(a.x1, b.x1), std::max(a.y1, b.y1)};
}

/// One of the four parts that lines through `split` cut a box into: 0 top left, 1 top right, 2 bottom left,
/// 3 bottom right, with y down.
template <class T>
constexpr box<T> quadrant(const box<T>& b, const point<T>& split, unsigned index) {
    const T xs[] = {b.x0, split.x, b.x1}, ys[] = {b.y0, split.y, b.y1};  // Indexed, so that there is no branch.
    const unsigned column = index & 1U, row = index >> 1U;
    return {xs[column], ys[row], xs[column + 1], ys[row + 1]};
}

/// The quadrant that `p` belongs to. A point on a split line goes to the greater side.
template <class T>
constexpr unsigned quadrant_of(const point<T>& p, const point<T>& split) {
    return static_cast<unsigned>(p.x >= split.x) + 2 * static_cast<unsigned>(p.y >= split.y);
}

template <class A, class B>
constexpr double squared_distance(const point<A>& a, const point<B>& b) {
    const double dx = static_cast<double>(a.x) - static_cast<double>(b.x);
    const double dy = static_cast<double>(a.y) - static_cast<double>(b.y);
    return dx * dx + dy * dy;
}

/// The least length whose square is a normal double, with a margin.
inline constexpr double min_normal_length = 1e-140;

/// Whether the square of `length` neither overflows nor underflows a double.
constexpr bool has_normal_square(double length) {
    return length >= min_normal_length && length <= 1 / min_normal_length;
}

/// Returns squared_distance as if double had an unlimited exponent: with the same precision, but no overflow or
/// underflow.
template <class A, class B>
constexpr long double wide_squared_distance(const point<A>& a, const point<B>& b) {
    static_assert(std::numeric_limits<decltype(A{} + 0.0L)>::max_exponent > 2100,
                  "long double must hold the square of any double");
    const point<double> from = to_double(a), to = to_double(b), difference{from.x - to.x, from.y - to.y};
    const double max_difference = std::max({difference.x, -difference.x, difference.y, -difference.y});
    if (has_normal_square(max_difference)) return squared_distance(from, to);
    // The scales are powers of two, so they add no rounding error. A large difference may have overflowed.
    const double scale = max_difference < 1 ? 0x1p600 : 0x1p-600;
    const double dx = max_difference < 1 ? difference.x * scale : from.x * scale - to.x * scale;
    const double dy = max_difference < 1 ? difference.y * scale : from.y * scale - to.y * scale;
    return static_cast<long double>(dx * dx + dy * dy) / scale / scale;
}

template <class A, class B>
constexpr point<double> find_nearest_point(const point<A>& p, const box<B>& b) {
    const point<double> from = to_double(p);
    const box<double> to = to_double(b);
    return {std::min(std::max(from.x, to.x0), to.x1), std::min(std::max(from.y, to.y0), to.y1)};
}

template <class A, class B>
constexpr point<double> find_farthest_corner(const point<A>& p, const box<B>& b) {
    const point<double> from = to_double(p);
    const box<double> to = to_double(b);
    const double xs[] = {to.x1, to.x0}, ys[] = {to.y1, to.y0};  // Indexed, so that there is no branch.
    return {xs[from.x - to.x0 > to.x1 - from.x], ys[from.y - to.y0 > to.y1 - from.y]};
}

/// Zero for a point inside the box.
template <class A, class B>
constexpr double squared_distance(const point<A>& p, const box<B>& b) {
    return squared_distance(p, find_nearest_point(p, b));
}

template <class A, class B>
constexpr bool contains(const box<A>& area, const point<B>& p) {
    return area.x0 <= p.x && p.x <= area.x1 && area.y0 <= p.y && p.y <= area.y1;
}

template <class A, class B>
constexpr bool contains(const circle<A>& area, const point<B>& p) {
    const double radius = area.radius;
    if (has_normal_square(radius)) return squared_distance(area.center, p) <= radius * radius;
    return radius >= 0 && wide_squared_distance(area.center, p) <=
                              wide_squared_distance(point<double>{0, 0}, point<double>{radius, 0});
}

template <class A, class B>
constexpr bool contains(const box<A>& area, const box<B>& b) {
    return contains(area, point<B>{b.x0, b.y0}) && contains(area, point<B>{b.x1, b.y1});
}

template <class A, class B>
constexpr bool contains(const circle<A>& area, const box<B>& b) {
    return contains(area, find_farthest_corner(area.center, b));
}

/// Neither box may be empty.
template <class A, class B>
constexpr bool touches(const box<A>& a, const box<B>& b) {
    return a.x0 <= b.x1 && b.x0 <= a.x1 && a.y0 <= b.y1 && b.y0 <= a.y1;
}

template <class A, class B>
constexpr bool touches(const circle<A>& area, const box<B>& b) {
    return contains(area, find_nearest_point(area.center, b));
}

}  // namespace quadscope
