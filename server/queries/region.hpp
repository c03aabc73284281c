// The library's distances and predicates behind one interface, for the plane and the globe.
#pragma once

#include <cstdint>
#include <optional>

#include "datasets/coordinates.hpp"

namespace quadscope::queries {

enum class metric_type : std::uint8_t {
    euclidean,  ///< By `wide_squared_distance`, which neither overflows nor underflows.
    haversine,  ///< Great-circle metres between longitudes and latitudes.
};

/// A monotonic function of distance: the squared distance on the plane, and metres on the globe.
using comparable_distance = long double;

/// Computes distances from `origin`.
class distance_metric {
public:
    distance_metric(metric_type type, const point<double>& origin);

    /// Returns the distance to the nearest point of `item`.
    comparable_distance measure_distance(const box<double>& item) const;
    /// A lower bound of the distance to any item within `bounds`, whose edges may be infinite.
    comparable_distance compute_lower_bound(const box<double>& bounds) const;

    comparable_distance to_comparable(double distance) const;
    /// Rounds up where needed, so that a circle of this radius contains an item at `comparable`. Infinite if the result
    /// overflows a double.
    double to_distance(comparable_distance comparable) const;
    /// Like `to_distance`, but clamped to the largest finite double.
    double to_finite_radius(comparable_distance comparable) const;

private:
    metric_type type_;
    point<double> origin_;
};

/// A query area: a circle, or a box that may cross the antimeridian.
class region {
public:
    explicit region(const box<double>& area) : box_(area) {}
    region(metric_type type, const circle<double>& query_circle)
        : metric_(std::in_place, type, query_circle.center), limit_(metric_->to_comparable(query_circle.radius)) {}

    bool matches_item(const box<double>& item) const {
        return metric_ ? metric_->measure_distance(item) <= limit_ : globe::intersects_wrapped(box_, item);
    }
    /// False only if no item within `bounds` can match.
    bool intersects_bounds(const box<double>& bounds) const {
        return metric_ ? metric_->compute_lower_bound(bounds) <= limit_ : globe::intersects_wrapped(box_, bounds);
    }

private:
    box<double> box_{};
    std::optional<distance_metric> metric_;
    comparable_distance limit_ = 0;
};

}  // namespace quadscope::queries
