// The single range queries of point_index, in the plane and on the globe.
#include <quadscope/point_index.hpp>

#include <algorithm>

#include "common/validation.hpp"
#include "point/instantiation.hpp"
#include "point/range_query.hpp"

namespace quadscope {
namespace {

using detail::id_span;

/// Validates `area`, and returns `search(shape, kernel_area)`, or `empty_result` if the area is empty. See
/// range_query::compute_statistics for the arguments.
template <class T, class Area, class Result, class Search>
Result search_area(const detail::point_store<T>& store, const Area& area, Result empty_result, Search search) {
    if constexpr (std::is_same_v<Area, detail::area_on_globe<box<double>>>) {
        detail::validate_globe_bounds(store);
        if (!globe::crosses_antimeridian(area.area)) return search_area(store, area.area, empty_result, search);
        if (!detail::validate_area(globe::get_unwrapped_bounds(area.area))) return empty_result;
        const detail::crossing_box prepared{area.area};
        return search(prepared, prepared);
    } else if constexpr (std::is_same_v<Area, detail::area_on_globe<circle<double>>>) {
        detail::validate_globe_bounds(store);
        if (!detail::validate_area(area.area)) return empty_result;
        const detail::globe_circle prepared(area.area);
        return search(prepared, prepared);
    } else {
        if (!detail::validate_area(area)) return empty_result;
        return detail::dispatch_area<T>(area, [&]<class KernelArea>(const KernelArea& kernel_area) {
            if constexpr (std::is_same_v<KernelArea, detail::wide_circle>) {
                return search(kernel_area, kernel_area);
            } else {
                return search(area, kernel_area);
            }
        });
    }
}

}  // namespace

template <class T, class Layout>
template <class Area>
bool point_index<T, Layout>::list_hits(const Area& area, detail::id_sink sink) const {
    return search_area(store_, area, true, [&](const auto& /*shape*/, const auto& kernel_area) {
        return detail::range_query(*this, layout_, store_.view()).list_hits(kernel_area, sink);
    });
}

template <class T, class Layout>
template <class Area>
std::size_t point_index<T, Layout>::count_hits(const Area& area) const {
    return search_area(store_, area, std::size_t{0}, [&](const auto& /*shape*/, const auto& kernel_area) {
        return detail::range_query(*this, layout_, store_.view()).count_hits(kernel_area);
    });
}

template <class T, class Layout>
template <class Area>
query_stats point_index<T, Layout>::compute_statistics(const Area& area) const {
    return search_area(store_, area, query_stats{}, [&](const auto& shape, const auto& kernel_area) {
        return detail::range_query(*this, layout_, store_.view()).compute_statistics(shape, kernel_area);
    });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define QUADSCOPE_INSTANTIATE_AREA(index, area)                         \
    template bool index::list_hits(const area&, detail::id_sink) const; \
    template std::size_t index::count_hits(const area&) const;          \
    template query_stats index::compute_statistics(const area&) const;

#define QUADSCOPE_INSTANTIATE_QUERIES(index)                              \
    QUADSCOPE_INSTANTIATE_AREA(index, box<double>)                        \
    QUADSCOPE_INSTANTIATE_AREA(index, circle<double>)                     \
    QUADSCOPE_INSTANTIATE_AREA(index, detail::area_on_globe<box<double>>) \
    QUADSCOPE_INSTANTIATE_AREA(index, detail::area_on_globe<circle<double>>)
// NOLINTEND(bugprone-macro-parentheses)

QUADSCOPE_FOR_EACH_POINT_INDEX(QUADSCOPE_INSTANTIATE_QUERIES)

}  // namespace quadscope
