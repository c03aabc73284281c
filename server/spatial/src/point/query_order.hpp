#pragma once

#include <cstdint>
#include <span>

#include <quadscope/point_tree.hpp>

#include "common/parallel_executor.hpp"

namespace quadscope::detail {

/// How many queries ahead a batch prefetches the memory that it accesses in the caller's order.
inline constexpr std::uint32_t batch_prefetch_distance = 8;

/// The maximum number of queries in a leaf of sort_queries, unless they coincide.
inline constexpr std::uint32_t query_group_size = 32;

/// Returns a tree of the queries' positions. Its slots are an order in which successive queries read the same cells.
template <class T>
point_tree<T> sort_queries(std::span<const T> xs, std::span<const T> ys, int thread_count) {
    point_tree<T> order({.capacity = query_group_size, .threads = static_cast<unsigned>(thread_count)});
    order.build(xs, ys);
    return order;
}

/// A query costs many times as much as a point of a build, so fewer of them justify a thread.
inline parallel_executor make_query_executor(int thread_count, std::size_t query_count) {
    constexpr std::uint32_t min_queries_per_thread = 1024;
    return {static_cast<unsigned>(thread_count), static_cast<std::uint32_t>(query_count), min_queries_per_thread};
}

}  // namespace quadscope::detail
