#pragma once

#include <optional>
#include <vector>

#include <quadscope/detail/box_filter.hpp>
#include <quadscope/detail/box_store.hpp>

#include "box/neighbor_selector.hpp"

namespace quadscope::detail {

/// The single queries of a box_index, including their traversals. All arguments must be valid.
template <class T>
struct box_search_kernels {
    // The range queries ignore the filter's predicate.
    void (*query_box)(const box_store<T>& store, const box<T>& area, const box_filter& filter,
                      std::vector<std::uint32_t>& ids);
    void (*query_circle)(const box_store<T>& store, const circle<double>& area, const box_filter& filter,
                         std::vector<std::uint32_t>& ids);
    void (*find_nearest)(const box_store<T>& store, const point<double>& target, const box_filter& filter,
                         neighbor_selector& selector);
    std::optional<surface_hit> (*find_first_hit)(const box_store<T>& store, const swept_box<double>& shape,
                                                 const box_filter& filter);
    /// Appends the hits in unspecified order.
    void (*find_all_hits)(const box_store<T>& store, const swept_box<double>& shape, const box_filter& filter,
                          std::vector<surface_hit>& hits);

    static const box_search_kernels& get_best_table();
};

}  // namespace quadscope::detail
