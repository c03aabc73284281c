#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <quadscope/detail/callback_ref.hpp>
#include <quadscope/detail/point_store.hpp>

#include "simd/page_size.hpp"

namespace quadscope::detail {

inline constexpr std::uint32_t max_listed_id_count = page_size / sizeof(std::uint32_t);

/// The inner loops of queries. They read whole vectors, so the points must be those of a point_store. No range may be
/// empty. A circle's radius must be infinite or satisfy has_normal_square.
template <class T>
struct query_kernels {
    using ranges = std::span<const slot_range>;

    /// These pass the ids in `area` to `sink`, at most max_listed_id_count at a time, and return false if it stops
    /// them.
    bool (*list_in_box)(const point_view<T>& points, ranges slots, const box<T>& area, id_sink sink);
    bool (*list_in_circle)(const point_view<T>& points, ranges slots, const circle<double>& area, id_sink sink);
    std::size_t (*count_in_box)(const point_view<T>& points, ranges slots, const box<T>& area);
    std::size_t (*count_in_circle)(const point_view<T>& points, ranges slots, const circle<double>& area);

    /// Returns the kernels for the best instruction set that this processor supports.
    static const query_kernels& get_best_table();
};

}  // namespace quadscope::detail
