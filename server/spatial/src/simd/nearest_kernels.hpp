#pragma once

#include <cstdint>
#include <limits>

#include <quadscope/detail/id_filter.hpp>
#include <quadscope/detail/point_store.hpp>
#include <quadscope/query_types.hpp>

#include "simd/distance_estimate.hpp"

namespace quadscope::detail {

inline constexpr auto is_nearer = [](const neighbor& a, const neighbor& b) {
    return a.squared_distance < b.squared_distance || (a.squared_distance == b.squared_distance && a.id < b.id);
};

/// Whether `distance`, the squared_distance from `target` to `p`, has lost precision by underflow.
template <class T>
bool has_underflowed(double distance, point<double> target, point<T> p) {
    return distance < min_normal_length * min_normal_length && to_double(p) != target;
}

/// The state of a search for k = 1.
template <class T>
struct nearest_point {
    /// The kernel tests this many slots at once, even beyond a range. The index must have at least this many points.
    static constexpr std::uint32_t window_size = 64;
    static constexpr std::uint32_t no_id = std::numeric_limits<std::uint32_t>::max();

    point_view<T> points;
    std::uint32_t point_count;
    point<double> exact_target;
    rounded_target<T> target;
    id_filter filter;
    neighbor best;  ///< Initially no_id with the squared maximum distance.
    /// An upper bound on the exact and estimated squared distance of `best`, which is available sooner than `best`.
    T limit;
    bool has_underflow = false;
};

/// Points that may be among the k nearest to a target, with estimates of their squared distances.
template <class T>
struct nearest_candidates {
    static constexpr std::uint32_t max_ranked_count = 32;
    /// The kernels may read and write this many entries of `distances` and `slots` after the last candidate.
    static constexpr std::uint32_t padding = 32;

    point_view<T> points;
    rounded_target<T> target;
    std::uint32_t k;
    T limit;  ///< A finite upper bound on the exact and estimated squared distances of the k nearest.
    T* distances;
    std::uint32_t* slots;
    std::uint32_t count = 0;
};

/// The inner loops of the nearest searches. None branches on each point.
template <class T>
struct nearest_kernels {
    /// Updates `state.best` with the points of `range`.
    void (*update_nearest)(slot_range range, nearest_point<T>& state);
    void (*update_filtered_nearest)(slot_range range, nearest_point<T>& state);
    /// Appends the points of `range` that are within the limit.
    void (*collect)(slot_range range, nearest_candidates<T>& candidates);
    /// Lowers the limit to about the k-th distance, and drops the candidates beyond it. There must be at least k.
    void (*prune)(nearest_candidates<T>& candidates);
    /// Writes the slots of the min(k, count) nearest of at most max_ranked_count candidates, nearest first, to an array
    /// of max_ranked_count entries. Returns false if the estimates are too close to be ordered.
    bool (*rank)(nearest_candidates<T>& candidates, std::uint32_t* ranked_slots);

    /// Returns the kernels for the best instruction set that this processor supports.
    static const nearest_kernels& get_best_table();
};

}  // namespace quadscope::detail
