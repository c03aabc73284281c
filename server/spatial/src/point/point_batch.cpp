// The batches of range queries of point_index.
#include <quadscope/point_index.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/validation.hpp"
#include "point/instantiation.hpp"
#include "point/query_order.hpp"
#include "point/range_query.hpp"

namespace quadscope {
namespace {

using detail::batch_prefetch_distance;
using detail::slot_range;

template <class T>
point<T> get_query_position(const circle<T>& area) {
    return area.center;
}

template <class T>
point<T> get_query_position(const box<T>& area) {
    const auto make_finite = [](T edge) {
        return std::min(std::max(edge, std::numeric_limits<T>::lowest()), std::numeric_limits<T>::max());
    };
    return center_of(box<T>{make_finite(area.x0), make_finite(area.y0), make_finite(area.x1), make_finite(area.y1)});
}

/// Validates the areas, and returns the sort_queries of their positions.
template <class T, class Area>
point_tree<T> sort_areas(std::span<const Area> areas, const detail::parallel_executor& executor) {
    detail::buffer positions;
    positions.resize_discarding(2 * areas.size() * sizeof(T));
    const std::span xs(positions.as<T>(), areas.size()), ys(positions.as<T>() + areas.size(), areas.size());
    // The first error of each chunk is kept, so that the one that is thrown does not depend on the threads.
    std::array<std::string, detail::parallel_executor::max_chunks> errors;
    executor.for_each_chunk({0, static_cast<std::uint32_t>(areas.size())}, [&](unsigned index, slot_range chunk) {
        std::size_t i = chunk.begin;
        try {
            for (; i < chunk.end; ++i) {
                detail::validate_area(to_double(areas[i]));
                const point<T> position = get_query_position(areas[i]);
                xs[i] = position.x, ys[i] = position.y;
            }
        } catch (const std::invalid_argument& error) {
            errors[index] = "areas[" + std::to_string(i) + "]: " + error.what();
        }
    });
    for (const std::string& error : errors) {
        if (!error.empty()) throw std::invalid_argument(error);
    }
    return detail::sort_queries<T>(xs, ys, static_cast<int>(executor.thread_count()));
}

/// The hits of a chunk of sorted queries. Unlike a vector, a buffer has huge pages, which saves most page faults.
class alignas(64) hit_list {
public:
    void reserve(std::size_t capacity) {
        detail::buffer larger;
        larger.resize_discarding(capacity * sizeof(std::uint32_t));
        std::copy_n(get_ids(), size_, larger.as<std::uint32_t>());
        memory_ = std::move(larger);
    }

    void append(detail::id_span ids) {
        if ((size_ + ids.size()) * sizeof(std::uint32_t) > memory_.size()) reserve(2 * (size_ + ids.size()));
        std::ranges::copy(ids, get_ids() + size_);
        size_ += ids.size();
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::uint32_t* get_ids() const { return memory_.as<std::uint32_t>(); }

private:
    detail::buffer memory_;
    std::size_t size_ = 0;
};

/// A copy of the points around a group of nearby queries. Scanning it is cheaper than a traversal for each query.
template <class T>
class local_points {
public:
    /// Copies the points within the bounding box of `areas`. Returns false if they are too many.
    template <class Layout, class Area>
    bool copy_points(const point_index<T, Layout>& index, const Layout& layout, const detail::point_view<T>& points,
                     std::span<const Area> areas) {
        box<T> bounds = get_bounds(areas.front());
        for (const Area& area : areas) bounds = hull(bounds, get_bounds(area));
        if (areas.size() < min_query_count || is_empty(bounds)) return false;
        const detail::range_query slot_query(index, layout, detail::point_view<T>{points.xs, points.ys, nullptr});
        detail::bounded_range_list ranges;
        slot_query.find_box_ranges(bounds, ranges, ranges);
        size_ = 0;
        auto append = [&](detail::id_span slots) {
            if (size_ + slots.size() > capacity) return false;
            for (std::size_t i = size_; const std::uint32_t slot : slots)
                xs_[i] = points.xs[slot], ys_[i] = points.ys[slot], ids_[i++] = points.ids[slot];
            size_ += slots.size();
            return true;
        };
        return !ranges.is_stopped() && slot_query.list_inside(ranges.get_ranges(), bounds, detail::id_sink(append));
    }

    [[nodiscard]] detail::point_view<T> get_view() const { return {xs_.data(), ys_.data(), ids_.data()}; }
    [[nodiscard]] std::uint32_t size() const { return size_; }

private:
    static constexpr std::size_t min_query_count = 3, capacity = 384;

    static box<T> get_bounds(const box<T>& area) { return area; }
    static box<T> get_bounds(const circle<T>& area) { return detail::compute_bounding_box<T>(to_double(area)); }

    alignas(64) std::array<T, capacity + detail::point_store<T>::padding> xs_{}, ys_{};
    alignas(64) std::array<std::uint32_t, capacity + detail::point_store<T>::padding> ids_{};
    std::uint32_t size_ = 0;
};

/// The second pass: copies each query's hits from sorted order, in `source`, to its range of `ids`.
template <class T>
void scatter_hits(const point_tree<T>& order, slot_range queries, const std::uint32_t* source,
                  const std::size_t* offsets, std::uint32_t* ids) {
    const auto get_query = [&](std::uint32_t slot) { return order.id_at(std::min(slot, queries.end - 1)); };
    for (std::uint32_t slot = queries.begin; slot < queries.end; ++slot) {
        const std::uint32_t query = order.id_at(slot), later = get_query(slot + 2 * batch_prefetch_distance);
        __builtin_prefetch(&offsets[get_query(slot + 4 * batch_prefetch_distance)]);
        __builtin_prefetch(ids + offsets[later], 1), __builtin_prefetch(ids + offsets[later + 1], 1);
        const std::size_t hit_count = offsets[query + 1] - offsets[query];
        std::copy_n(source, hit_count, ids + offsets[query]);
        source += hit_count;
    }
}

}  // namespace

template <class T, class Layout>
template <class Area>
void point_index<T, Layout>::list_batch_hits(std::span<const Area> areas, std::vector<std::size_t>& offsets,
                                             std::vector<std::uint32_t>& ids, int thread_count) const {
    detail::validate_thread_count(thread_count);
    detail::validate_query_count(areas.size());
    const detail::parallel_executor executor = detail::make_query_executor(thread_count, areas.size());
    const point_tree<T> order = sort_areas<T>(areas, executor);
    std::vector<slot_range> groups;
    detail::list_blocks(
        order, order.root(), detail::query_group_size, [](const cell& /*parent*/) { return false; }, groups);
    const slot_range all_groups{0, static_cast<std::uint32_t>(groups.size())};

    // The first pass stores the hits in sorted order, and their counts in `offsets`.
    offsets.resize(areas.size() + 1);
    offsets[0] = 0;
    std::array<hit_list, detail::parallel_executor::max_chunks> chunk_hits;
    executor.for_each_chunk(all_groups, [&](unsigned index, slot_range chunk) {
        constexpr std::size_t expected_hits_per_query = 20;
        hit_list& hits = chunk_hits[index];
        hits.reserve(expected_hits_per_query * areas.size() / executor.chunk_count());
        auto append = [&](detail::id_span found) { hits.append(found); };
        local_points<T> local;
        const detail::range_query local_query(*this, layout_, local.get_view());
        std::array<Area, detail::query_group_size> group_areas{};
        for (const slot_range group : std::span(groups).subspan(chunk.begin, chunk.size())) {
            for (std::uint32_t i = 0; i < group.size(); ++i) group_areas[i] = areas[order.id_at(group.begin + i)];
            const bool is_local = local.copy_points(*this, layout_, store_.view(),
                                                    std::span<const Area>(group_areas.data(), group.size()));
            const slot_range local_slots{0, local.size()};
            for (std::uint32_t slot = group.begin; slot < group.end; ++slot) {
                const std::uint32_t later =
                    order.id_at(std::min(slot + detail::query_group_size, order.root().end - 1));
                __builtin_prefetch(&areas[later]), __builtin_prefetch(&offsets[later + 1], 1);
                const std::size_t old_size = hits.size();
                const auto area = to_double(group_areas[slot - group.begin]);
                if (!is_local) {
                    list_hits(area, detail::id_sink(append));
                } else if (local.size() != 0 && detail::validate_area(area)) {
                    detail::dispatch_area<T>(area, [&](const auto& kernel_area) {
                        return local_query.list_inside({&local_slots, 1}, kernel_area, detail::id_sink(append));
                    });
                }
                offsets[order.id_at(slot) + 1] = hits.size() - old_size;
            }
        }
    });

    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    ids.resize(offsets.back());
    executor.for_each_chunk(all_groups, [&](unsigned index, slot_range chunk) {
        if (chunk.size() == 0) return;
        scatter_hits(order, {groups[chunk.begin].begin, groups[chunk.end - 1].end}, chunk_hits[index].get_ids(),
                     offsets.data(), ids.data());
        chunk_hits[index] = {};
    });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define QUADSCOPE_INSTANTIATE_BATCHES(index)                                                                    \
    template void index::list_batch_hits(std::span<const box<index::coordinate>>, std::vector<std::size_t>&,    \
                                         std::vector<std::uint32_t>&, int) const;                               \
    template void index::list_batch_hits(std::span<const circle<index::coordinate>>, std::vector<std::size_t>&, \
                                         std::vector<std::uint32_t>&, int) const;
// NOLINTEND(bugprone-macro-parentheses)

QUADSCOPE_FOR_EACH_POINT_INDEX(QUADSCOPE_INSTANTIATE_BATCHES)

}  // namespace quadscope
