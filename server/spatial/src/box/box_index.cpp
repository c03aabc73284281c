#include <algorithm>
#include <numeric>
#include <utility>

#include <quadscope/box_index.hpp>

#include "box/box_math.hpp"
#include "box/box_placement.hpp"
#include "box/box_scalar_search.hpp"
#include "box/box_sweep.hpp"
#include "box/box_validation.hpp"
#include "box/pair_finder.hpp"
#include "common/kernel_area.hpp"
#include "common/validation.hpp"
#include "simd/box_search_kernels.hpp"

namespace quadscope {
namespace {

template <class T>
bool is_box_hit(const box<T>& area, const box<T>& b) {
    return detail::touches_branchless(area, b);
}
template <class T>
bool is_box_hit(const circle<double>& area, const box<T>& b) {
    return contains(area, find_nearest_point(area.center, b));
}

/// Calls `on_hit(id)` for each box that touches `area`, which must not be empty.
template <class T, class Area, class OnHit>
query_stats traverse_area(const detail::box_store<T>& store, const Area& area, const detail::box_filter& filter,
                          const OnHit& on_hit) {
    const auto is_hit = [kernel_area = detail::to_kernel_area<T>(area)](const box<T>& bounds) {
        return is_box_hit(kernel_area, bounds);
    };
    return traverse_loose_bounds(
        store, filter, is_hit, [&](const detail::stored_box<T>& item) { return is_hit(item.bounds); }, on_hit);
}

/// Squared distances that neither overflow nor underflow.
struct wide_metric {
    using distance_type = long double;

    point<double> center;

    template <class T>
    [[nodiscard]] long double compute_distance(const detail::stored_box<T>& item) const {
        return compute_lower_bound(to_double(item.bounds));
    }
    [[nodiscard]] long double compute_lower_bound(const box<double>& bounds) const {
        return wide_squared_distance(center, find_nearest_point(center, bounds));
    }
};

/// Whether the squared distances from `target` may have underflowed. A coordinate that is not tiny differs from any
/// other by 0 or by a length with a normal square, and so does 0 from any float.
template <class T>
bool can_underflow(const point<double>& target) {
    const auto is_tiny = [](double value) {
        return std::abs(value) < min_normal_length * 0x1p60 && (value != 0 || std::is_same_v<T, double>);
    };
    return is_tiny(target.x) || is_tiny(target.y);
}

/// Whether the sorted `neighbors` are also the result of the search with wide_metric.
template <class T>
bool has_normal_distances(const point<double>& target, std::span<const neighbor> neighbors) {
    constexpr double min_square = 4 * min_normal_length * min_normal_length;
    return neighbors.empty() || (neighbors.back().squared_distance <= 1 / min_square &&
                                 (!can_underflow<T>(target) || neighbors.front().squared_distance >= min_square));
}

void append_result(std::vector<std::uint32_t>& ids, const neighbor& found) {
    ids.push_back(found.id);
}
void append_result(std::vector<neighbor>& neighbors, const neighbor& found) {
    neighbors.push_back(found);
}

}  // namespace

template <class T>
box_index<T>::box_index() {
    store_.nodes.push_back({});
    store_.groups.push_back(detail::make_empty_group<T>({}));
    store_.nodes_by_depth = {1};
}

template <class T>
tree_shape box_index<T>::shape() const {
    const auto& levels = store_.nodes_by_depth;
    const auto nodes = std::accumulate(levels.begin(), levels.end(), std::size_t{0});
    return {nodes, nodes - nodes / 4, static_cast<unsigned>(std::ranges::find(levels, 0U) - levels.begin() - 1)};
}

template <class T>
std::size_t box_index<T>::memory_bytes() const {
    using detail::get_capacity_bytes;
    return get_capacity_bytes(store_.nodes) + get_capacity_bytes(store_.groups) +
           get_capacity_bytes(store_.group_categories) + store_.chunks.memory_bytes();
}

template <class T>
template <class Area>
void box_index<T>::append_hits(const Area& area, const detail::box_filter& filter,
                               std::vector<std::uint32_t>& ids) const {
    if (!detail::validate_area(to_double(area))) return;
    if constexpr (!std::is_same_v<Area, circle<double>>) {
        if (!detail::touches_branchless(area, store_.get_search_bounds(0))) return;
    }
    const auto& kernels = detail::box_search_kernels<T>::get_best_table();
    if constexpr (std::is_same_v<Area, box<T>>) {
        kernels.query_box(store_, area, filter, ids);
    } else if constexpr (std::is_same_v<Area, box<double>>) {
        kernels.query_box(store_, detail::to_kernel_area<T>(area), filter, ids);
    } else if (has_normal_square(area.radius) || (area.radius == 0 && !can_underflow<T>(area.center))) {
        kernels.query_circle(store_, area, filter, ids);
    } else {
        traverse_area(store_, area, {.mask = filter.mask}, [&](std::uint32_t id) { ids.push_back(id); });
    }
}

template <class T>
template <class Area>
query_stats box_index<T>::compute_statistics(const Area& area) const {
    return detail::validate_area(area) ? traverse_area(store_, area, {}, [](std::uint32_t /*id*/) {}) : query_stats{};
}

template <class T>
template <class Result>
void box_index<T>::append_nearest(const circle<double>& search_area, std::size_t k, const detail::box_filter& filter,
                                  std::vector<Result>& out) const {
    k = std::min(k, size());
    if (!detail::validate_area(search_area) || k == 0) return;
    detail::neighbor_selector selector(k, search_area.radius * search_area.radius);
    detail::box_search_kernels<T>::get_best_table().find_nearest(store_, search_area.center, filter, selector);
    if (const auto neighbors = selector.sort_neighbors(); has_normal_distances<T>(search_area.center, neighbors)) {
        for (const neighbor& found : neighbors) append_result(out, found);
        return;
    }
    const wide_metric metric{search_area.center};
    const long double limit = wide_squared_distance(point<double>{0, 0}, point<double>{search_area.radius, 0});
    for (const auto& [distance, id] : detail::scalar_nearest_search(store_, metric, k, limit, filter).find_neighbors())
        append_result(out, {id, static_cast<double>(distance)});
}

template <class T>
std::optional<surface_hit> box_index<T>::cast_to_first_hit(const swept_box<double>& shape,
                                                           const detail::box_filter& filter) const {
    detail::validate_cast(shape);
    return detail::box_search_kernels<T>::get_best_table().find_first_hit(store_, shape, filter);
}

template <class T>
void box_index<T>::cast_to_all_hits(const swept_box<double>& shape, const detail::box_filter& filter,
                                    std::vector<surface_hit>& hits) const {
    detail::validate_cast(shape);
    const std::size_t first = hits.size();
    detail::box_search_kernels<T>::get_best_table().find_all_hits(store_, shape, filter, hits);
    std::ranges::sort(std::span(hits).subspan(first), detail::is_earlier_hit);
}

template <class T>
bool box_index<T>::find_all_pairs(detail::pair_callback visitor, std::uint64_t max_work) const {
    return std::make_unique<detail::pair_finder<T>>()->find_all(store_, max_work, visitor);
}

#define QUADSCOPE_INSTANTIATE(T)                                                                              \
    template class box_index<T>;                                                                              \
    template void box_index<T>::append_hits(const box<double>&, const detail::box_filter&,                    \
                                            std::vector<std::uint32_t>&) const;                               \
    template void box_index<T>::append_hits(const circle<double>&, const detail::box_filter&,                 \
                                            std::vector<std::uint32_t>&) const;                               \
    template query_stats box_index<T>::compute_statistics(const box<double>&) const;                          \
    template query_stats box_index<T>::compute_statistics(const circle<double>&) const;                       \
    template void box_index<T>::append_nearest(const circle<double>&, std::size_t, const detail::box_filter&, \
                                               std::vector<std::uint32_t>&) const;                            \
    template void box_index<T>::append_nearest(const circle<double>&, std::size_t, const detail::box_filter&, \
                                               std::vector<neighbor>&) const;

QUADSCOPE_INSTANTIATE(float)
QUADSCOPE_INSTANTIATE(double)
template void box_index<float>::append_hits(const box<float>&, const detail::box_filter&,
                                            std::vector<std::uint32_t>&) const;

}  // namespace quadscope
