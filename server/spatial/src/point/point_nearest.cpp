// The nearest queries of point_index: single, in batches and on the globe.
#include <quadscope/point_index.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/validation.hpp"
#include "point/instantiation.hpp"
#include "point/nearest_finder.hpp"
#include "point/query_order.hpp"

namespace quadscope {

template <class T, class Layout>
template <class Result>
void point_index<T, Layout>::find_nearest(const circle<double>& search_area, std::size_t k, detail::id_filter filter,
                                          std::vector<Result>& out) const {
    k = std::min(k, size());
    if (!detail::validate_area(search_area) || k == 0) return;
    detail::nearest_finder finder(*this, layout_, store_, k, filter);
    const std::span<const neighbor> found = finder.find_neighbors(search_area);
    // Each member is read on its own, since a wider load would wait for the stores that have just written it.
    const auto to_result = [](const neighbor& entry) {
        if constexpr (std::is_same_v<Result, neighbor>) {
            return neighbor{entry.id, entry.squared_distance};
        } else {
            return entry.id;
        }
    };
    if (found.size() == 1) return out.push_back(to_result(found[0]));
    out.resize(out.size() + found.size());
    std::ranges::transform(found, out.end() - found.size(), to_result);
}

template <class T, class Layout>
void point_index<T, Layout>::find_nearest_on_globe(const circle<double>& search_area, std::size_t k,
                                                   detail::id_filter filter, std::vector<globe::neighbor>& out) const {
    detail::validate_globe_bounds(store_);
    k = std::min(k, size());
    if (!detail::validate_area(search_area) || k == 0) return;
    detail::globe_circle area(search_area);
    // The k nearest in the plane are cheap to find, and bound the distance of the k nearest on the globe.
    detail::nearest_finder finder(*this, layout_, store_, k, filter);
    const double latitude_radius = search_area.radius / globe::earth_radius / globe::radians_per_degree;
    if (const auto seeds = finder.find_neighbors({area.get_center(), latitude_radius}); seeds.size() == k) {
        // No great circle is longer than the straight line in longitude and latitude.
        const double radius =
            std::sqrt(seeds.back().squared_distance) * globe::radians_per_degree * globe::earth_radius;
        area.set_limit(std::min(search_area.radius,
                                radius * (1 + globe::detail::relative_margin) + globe::detail::absolute_margin));
    }
    detail::nearest_search search(*this, store_.view(), area, k, filter);
    for (const auto& found : search.run()) out.push_back({found.id, found.distance});
}

template <class T, class Layout>
void point_index<T, Layout>::find_nearest_batch(coordinates xs, coordinates ys, std::size_t k,
                                                std::vector<neighbor>& neighbors, int thread_count) const {
    detail::validate_thread_count(thread_count);
    detail::validate_query_count(xs.size());
    const point_tree<T> order = detail::sort_queries(xs, ys, thread_count);  // Validates the coordinates.
    k = std::min(k, size());
    neighbors.resize(xs.size() * k);
    if (k == 0) return;
    const auto run_chunk = [&](unsigned /*index*/, detail::slot_range chunk) {
        detail::nearest_finder finder(*this, layout_, store_, k, {});
        for (std::uint32_t slot = chunk.begin; slot < chunk.end; ++slot) {
            const neighbor* const later =
                &neighbors[k * order.id_at(std::min(slot + detail::batch_prefetch_distance, chunk.end - 1))];
            __builtin_prefetch(later, 1), __builtin_prefetch(later + k / 2, 1), __builtin_prefetch(later + k - 1, 1);
            const circle<double> area{to_double(order.point_at(slot)), std::numeric_limits<double>::infinity()};
            neighbor* target = &neighbors[k * order.id_at(slot)];
            for (const neighbor& found : finder.find_neighbors(area)) *target++ = {found.id, found.squared_distance};
        }
    };
    detail::make_query_executor(thread_count, xs.size()).for_each_chunk({0, order.root().end}, run_chunk);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define QUADSCOPE_INSTANTIATE_NEAREST(index)                                                                         \
    template void index::find_nearest(const circle<double>&, std::size_t, detail::id_filter,                         \
                                      std::vector<std::uint32_t>&) const;                                            \
    template void index::find_nearest(const circle<double>&, std::size_t, detail::id_filter, std::vector<neighbor>&) \
        const;                                                                                                       \
    template void index::find_nearest_on_globe(const circle<double>&, std::size_t, detail::id_filter,                \
                                               std::vector<globe::neighbor>&) const;                                 \
    template void index::find_nearest_batch(coordinates, coordinates, std::size_t, std::vector<neighbor>&, int) const;
// NOLINTEND(bugprone-macro-parentheses)

QUADSCOPE_FOR_EACH_POINT_INDEX(QUADSCOPE_INSTANTIATE_NEAREST)

}  // namespace quadscope
