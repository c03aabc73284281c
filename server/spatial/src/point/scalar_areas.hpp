// The areas that have no SIMD kernel. They are the Area of traverse_cells and of nearest_search.
#pragma once

#include <algorithm>

#include <quadscope/box_globe.hpp>
#include <quadscope/geometry.hpp>
#include <quadscope/globe.hpp>

namespace quadscope::detail {

/// A circle whose squared distances neither overflow nor underflow.
class wide_circle {
public:
    using distance_type = long double;

    explicit wide_circle(const circle<double>& area)
        : center_(area.center), limit_(wide_squared_distance(point<double>{0, 0}, point<double>{area.radius, 0})) {}

    [[nodiscard]] point<double> get_center() const { return center_; }
    [[nodiscard]] distance_type get_limit() const { return limit_; }
    void set_limit(distance_type limit) { limit_ = limit; }
    [[nodiscard]] distance_type compute_distance(point<double> p) const { return wide_squared_distance(center_, p); }
    [[nodiscard]] static bool may_contain(point<double> /*p*/) { return true; }

    template <class T>
    friend bool contains(const wide_circle& area, const point<T>& p) {
        return area.compute_distance(to_double(p)) <= area.limit_;
    }
    template <class T>
    friend bool contains(const wide_circle& area, const box<T>& bounds) {
        return contains(area, find_farthest_corner(area.center_, bounds));
    }
    template <class T>
    friend bool touches(const wide_circle& area, const box<T>& bounds) {
        return contains(area, find_nearest_point(area.center_, bounds));
    }

private:
    point<double> center_;
    distance_type limit_;
};

/// A circle on the globe. Its bounding boxes save most of the trigonometry.
class globe_circle {
public:
    using distance_type = double;

    explicit globe_circle(const circle<double>& area) : center_(globe::normalize_point(area.center)) {
        set_limit(area.radius);
    }

    [[nodiscard]] point<double> get_center() const { return center_; }
    [[nodiscard]] distance_type get_limit() const { return radius_; }
    void set_limit(distance_type radius) {
        radius_ = radius;
        bounding_boxes_ = globe::compute_bounding_boxes(center_, radius);
    }
    [[nodiscard]] distance_type compute_distance(point<double> p) const { return globe::compute_distance(center_, p); }
    [[nodiscard]] bool may_contain(point<double> p) const {
        return std::ranges::any_of(bounding_boxes_, [&](const box<double>& b) { return contains(b, p); });
    }

    template <class T>
    friend bool contains(const globe_circle& area, const point<T>& p) {
        return area.may_contain(to_double(p)) && area.compute_distance(to_double(p)) <= area.radius_;
    }
    template <class T>
    friend bool contains(const globe_circle& area, const box<T>& bounds) {
        const box<double> wide = to_double(bounds);
        return area.may_contain(globe::normalize_point(center_of(wide))) &&
               globe::compute_upper_bound(area.center_, wide) <= area.radius_;
    }
    template <class T>
    friend bool touches(const globe_circle& area, const box<T>& bounds) {
        if (contains(bounds, area.center_)) return true;
        const box<double> clamped = globe::clamp_to_world(to_double(bounds));
        return std::ranges::any_of(area.bounding_boxes_, [&](const box<double>& b) { return touches(b, clamped); }) &&
               globe::compute_lower_bound(area.center_, clamped) <= area.radius_;
    }

private:
    point<double> center_;
    double radius_ = 0;  ///< Metres.
    globe::box_list bounding_boxes_{};
};

/// A box that extends east from x0 across the antimeridian to x1.
struct crossing_box {
    box<double> edges;

    template <class T>
    friend bool contains(const crossing_box& area, const point<T>& p) {
        return touches(area, box<T>{p.x, p.y, p.x, p.y});
    }
    template <class T>
    friend bool contains(const crossing_box& area, const box<T>& bounds) {
        const auto [x0, y0, x1, y1] = area.edges;
        return (x0 <= bounds.x0 || bounds.x1 <= x1) && y0 <= bounds.y0 && bounds.y1 <= y1;
    }
    template <class T>
    friend bool touches(const crossing_box& area, const box<T>& bounds) {
        return globe::intersects_wrapped(area.edges, to_double(bounds));
    }
};

}  // namespace quadscope::detail
