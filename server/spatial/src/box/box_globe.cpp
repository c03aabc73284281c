// The queries of box_index on the globe.
#include <stdexcept>
#include <string>

#include <quadscope/box_index.hpp>

#include "box/box_scalar_search.hpp"
#include "common/validation.hpp"

namespace quadscope {
namespace {

/// Returns the box that a query on the globe tests for `item`.
template <class T>
box<double> get_exact_box(const detail::stored_box<T>& item, std::span<const box<double>> exact_boxes) {
    if (!contains(globe::world, item.bounds)) {
        throw std::invalid_argument(
            "a query on the globe needs boxes with x from -180 to 180 and y from -90 to 90, got " +
            detail::format_box(to_double(item.bounds)) + " for id " + std::to_string(item.id));
    }
    if (exact_boxes.empty()) return to_double(item.bounds);
    if (item.id >= exact_boxes.size()) {
        throw std::invalid_argument("exact_boxes must have an entry for each id, got " +
                                    std::to_string(exact_boxes.size()) + " entries and id " + std::to_string(item.id));
    }
    return exact_boxes[item.id];
}

struct great_circle_metric {
    using distance_type = double;

    point<double> center;
    std::span<const box<double>> exact_boxes;

    template <class T>
    [[nodiscard]] double compute_distance(const detail::stored_box<T>& item) const {
        return globe::compute_distance(center, get_exact_box(item, exact_boxes));
    }
    [[nodiscard]] double compute_lower_bound(const box<double>& bounds) const {
        return globe::compute_lower_bound(center, bounds);
    }
};

template <class T, class OnHit>
query_stats search_area(const detail::box_store<T>& store, const circle<double>& area, const detail::box_filter& filter,
                        const OnHit& on_hit) {
    if (!detail::validate_area(area)) return {};
    const point<double> center = globe::normalize_point(area.center);
    const globe::box_list bounding_boxes = globe::compute_bounding_boxes(center, area.radius);
    const auto is_hit = [&](const detail::stored_box<T>& item) {
        const box<double> exact_box = get_exact_box(item, filter.exact_boxes);
        // The bounding boxes reject most items without trigonometry.
        return std::ranges::any_of(bounding_boxes,
                                   [&](const box<double>& bounds) { return touches(bounds, item.bounds); }) &&
               globe::compute_distance(center, exact_box) <= area.radius;
    };
    return traverse_loose_bounds(
        store, filter,
        [&](const box<T>& bounds) { return globe::compute_lower_bound(center, to_double(bounds)) <= area.radius; },
        is_hit, on_hit);
}

template <class T, class OnHit>
query_stats search_area(const detail::box_store<T>& store, const box<double>& area, const detail::box_filter& filter,
                        const OnHit& on_hit) {
    if (!detail::validate_area(area) && area.y0 > area.y1) return {};
    return traverse_loose_bounds(
        store, filter, [&](const box<T>& bounds) { return globe::intersects_wrapped(area, to_double(bounds)); },
        [&](const detail::stored_box<T>& item) {
            return globe::intersects_wrapped(area, get_exact_box(item, filter.exact_boxes));
        },
        on_hit);
}

}  // namespace

template <class T>
template <class Area>
query_stats box_index<T>::search_on_globe(const Area& area, const detail::box_filter& filter,
                                          std::vector<std::uint32_t>* ids) const {
    if (ids == nullptr) return search_area(store_, area, filter, [](std::uint32_t /*id*/) {});
    const std::size_t initial_size = ids->size();
    try {
        return search_area(store_, area, filter, [ids](std::uint32_t id) { ids->push_back(id); });
    } catch (...) {
        ids->resize(initial_size);
        throw;
    }
}

template <class T>
void box_index<T>::append_nearest_on_globe(const circle<double>& area, std::size_t k, const detail::box_filter& filter,
                                           std::vector<globe::neighbor>& out) const {
    if (!detail::validate_area(area) || k == 0) return;
    const great_circle_metric metric{globe::normalize_point(area.center), filter.exact_boxes};
    for (const auto& [distance, id] :
         detail::scalar_nearest_search(store_, metric, k, area.radius, filter).find_neighbors())
        out.push_back({id, distance});
}

#define QUADSCOPE_INSTANTIATE(T)                                                                                       \
    template query_stats box_index<T>::search_on_globe(const box<double>&, const detail::box_filter&,                  \
                                                       std::vector<std::uint32_t>*) const;                             \
    template query_stats box_index<T>::search_on_globe(const circle<double>&, const detail::box_filter&,               \
                                                       std::vector<std::uint32_t>*) const;                             \
    template void box_index<T>::append_nearest_on_globe(const circle<double>&, std::size_t, const detail::box_filter&, \
                                                        std::vector<globe::neighbor>&) const;

QUADSCOPE_INSTANTIATE(float)
QUADSCOPE_INSTANTIATE(double)

}  // namespace quadscope
