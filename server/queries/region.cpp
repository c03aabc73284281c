#include "queries/region.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace quadscope::queries {

distance_metric::distance_metric(metric_type type, const point<double>& origin) : type_(type), origin_(origin) {
    if (type == metric_type::haversine) origin_ = globe::normalize_point(origin);
}

comparable_distance distance_metric::measure_distance(const box<double>& item) const {
    if (type_ == metric_type::haversine) return globe::compute_distance(origin_, item);
    return wide_squared_distance(origin_, find_nearest_point(origin_, item));
}

comparable_distance distance_metric::compute_lower_bound(const box<double>& bounds) const {
    return type_ == metric_type::haversine ? globe::compute_lower_bound(origin_, bounds) : measure_distance(bounds);
}

comparable_distance distance_metric::to_comparable(double distance) const {
    return type_ == metric_type::haversine ? distance
                                           : wide_squared_distance(point<double>{0, 0}, point<double>{distance, 0});
}

double distance_metric::to_distance(comparable_distance comparable) const {
    const auto narrowed = static_cast<double>(comparable);
    if (type_ == metric_type::haversine) return narrowed;
    const double root = std::isnormal(narrowed) ? std::sqrt(narrowed) : static_cast<double>(std::sqrt(comparable));
    // `root` is within one ulp of the exact root, so the square of the next double is at least `comparable`.
    return to_comparable(root) < comparable ? std::nextafter(root, std::numeric_limits<double>::infinity()) : root;
}

double distance_metric::to_finite_radius(comparable_distance comparable) const {
    return std::min(to_distance(comparable), std::numeric_limits<double>::max());
}

}  // namespace quadscope::queries
