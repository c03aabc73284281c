// The benchmark input for all candidates: the user's items, or a sample of them, and the queries.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "datasets/geometry_column.hpp"

namespace quadscope::tuner {

using datasets::geometry_column;

inline constexpr std::uint64_t max_queries = 1'000'000'000;

inline constexpr std::size_t max_k = 1000;

enum class query_kind : std::uint8_t { box, radius, nearest, pairs };
/// The values of the parameter `workload`, in the order of `query_kind`.
inline constexpr std::array<std::string_view, 4> query_kind_names{"box", "radius", "nearest", "pairs"};

/// `name` is one of `query_kind_names`.
query_kind parse_query_kind(std::string_view name);

struct request {
    /// The side of a square, the radius of a circle, or the distance within a pair of points. By default one that gives
    /// about ten hits for each query or item.
    std::optional<double> query_size;
    std::optional<std::uint64_t> queries;  ///< For each rebuild. By default a tenth of the items, or one pair search.
    bool is_float = false;
    query_kind kind = query_kind::box;
    std::optional<std::size_t> k;  ///< Of a nearest query. By default 10.
};

struct workload {
    std::size_t total_item_count = 0;
    query_kind kind = query_kind::box;
    std::size_t k = 0;
    double query_size = 0;  ///< In the user's units. 0 if the queries have no size.
    std::uint64_t queries = 0;
    box<double> world{};  ///< Contains all items.
    bool is_float = false;

    /// One item in 4^sampling_level is measured, with query and box sides scaled by 2^sampling_level. So a query finds
    /// as many items as in the full dataset, in a tree that has `sampling_level` fewer levels.
    unsigned sampling_level = 0;
    geometry_column items;
    datasets::basic_geometry_column<float> float_items;  ///< A copy of `items`, if `is_float`.
    std::vector<point<double>> query_centers;            ///< Each is the centre of an item.
    double measured_query_size = 0;                      ///< `query_size`, scaled to the sample.

    double get_scale() const { return static_cast<double>(total_item_count) / static_cast<double>(items.size()); }
};

/// Samples `items` down to about `max_items` or fewer. A box with x0 > x1 is taken to cross longitude 180. Throws
/// std::invalid_argument if there is no item, if a parameter does not apply to `kind`, if there are too many pairs, or
/// if `is_float` is requested and a coordinate exceeds its range.
workload make_workload(geometry_column items, const request& requested, std::size_t max_items);

}  // namespace quadscope::tuner
