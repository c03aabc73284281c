#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <quadscope/box_types.hpp>
#include <quadscope/cell.hpp>
#include <quadscope/detail/box_filter.hpp>
#include <quadscope/detail/box_store.hpp>
#include <quadscope/detail/callback_ref.hpp>
#include <quadscope/query_types.hpp>

namespace quadscope {

namespace detail {

using pair_callback = callback_ref<std::span<const id_pair>>;

template <class Q>
swept_box<double> to_swept_box(const swept_box<Q>& shape) {
    return {to_double(shape.bounds), to_double(shape.direction), static_cast<double>(shape.max_t)};
}

template <class Q>
swept_box<double> to_swept_box(const ray<Q>& shape) {
    const auto [x, y] = shape.origin;
    return to_swept_box(swept_box<Q>{{x, y, x, y}, shape.direction, shape.max_t});
}

/// Removes the ids from index `first` on that `filter` rejects. It is a template so that the predicate is inlined.
template <class Filter>
void erase_rejected_ids(std::vector<std::uint32_t>& ids, std::size_t first, Filter& filter) {
    if constexpr (is_id_predicate<Filter>) {
        std::size_t size = first;
        for (const std::uint32_t id : std::span(ids).subspan(first)) {
            ids[size] = id;
            size += filter(id) ? 1 : 0;
        }
        ids.resize(size);
    }
}

}  // namespace detail

/// A ray or a swept_box, of any coordinate type.
template <class Shape>
concept cast_shape = requires(const Shape& shape) { detail::to_swept_box(shape); };

/// The read-only part of a box_tree. A copy is independent of the tree, so other threads can query it while the tree is
/// updated. Assigning to an existing copy reuses its memory.
///
/// A query's `filters` are an optional category_mask and an optional predicate `bool(std::uint32_t id)`.
template <class T>
class box_index {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "coordinates must be float or double");

public:
    /// Creates an empty index.
    box_index();

    /// Appends the id of each box that touches the area, once.
    template <query_area Area, class... Filters>
        requires detail::box_filters<Filters...>
    void query(const Area& area, std::vector<std::uint32_t>& ids, Filters... filters) const {
        [[maybe_unused]] const std::size_t first = ids.size();
        const auto filter = detail::make_box_filter(filters...);
        if constexpr (std::is_same_v<Area, box<T>>) {
            append_hits(area, filter, ids);
        } else {
            append_hits(to_double(area), filter, ids);
        }
        (detail::erase_rejected_ids(ids, first, filters), ...);
    }

    /// `opened` counts the leaves and the non-empty nodes whose bounds touch `area`, and `checked` counts their boxes.
    template <query_area Area>
    [[nodiscard]] query_stats measure(const Area& area) const {
        return compute_statistics(to_double(area));
    }

    /// Appends the `k` boxes nearest to `target`, ordered by distance and then by id.
    template <class Q, nearest_result Result, class... Filters>
        requires detail::box_filters<Filters...>
    void nearest(const point<Q>& target, std::size_t k, std::vector<Result>& out,
                 double max_distance = std::numeric_limits<double>::infinity(), Filters... filters) const {
        append_nearest({to_double(target), max_distance}, k, detail::make_box_filter(filters...), out);
    }

    /// Returns the first box that `shape` touches. Of two boxes at the same t, it returns the smaller id.
    template <cast_shape Shape, class... Filters>
        requires detail::box_filters<Filters...>
    [[nodiscard]] std::optional<surface_hit> find_first_hit(const Shape& shape, Filters... filters) const {
        return cast_to_first_hit(detail::to_swept_box(shape), detail::make_box_filter(filters...));
    }

    /// Appends a hit for each box that `shape` touches, ordered by t and then by id.
    template <cast_shape Shape, class... Filters>
        requires detail::box_filters<Filters...>
    void find_all_hits(const Shape& shape, std::vector<surface_hit>& hits, Filters... filters) const {
        cast_to_all_hits(detail::to_swept_box(shape), detail::make_box_filter(filters...), hits);
    }

    /// Returns the result of `find_first_hit` without its normal.
    template <class Q, class... Filters>
        requires detail::box_filters<Filters...>
    [[nodiscard]] std::optional<ray_hit> ray_cast(const ray<Q>& query_ray, Filters... filters) const {
        const auto hit = cast_to_first_hit(detail::to_swept_box(query_ray), detail::make_box_filter(filters...));
        return hit ? std::optional(ray_hit{hit->id, hit->t}) : std::nullopt;
    }

    // The queries on the globe use globe::compute_distance: coordinates are degrees, and distances are metres. Their
    // `filters` may also include globe::exact_boxes. They throw std::invalid_argument if they examine a stored box that
    // is not within globe::world.

    /// A box `area` with x0 > x1 crosses the antimeridian.
    template <query_area Area, class... Filters>
        requires detail::globe_filters<Filters...>
    void query_on_globe(const Area& area, std::vector<std::uint32_t>& ids, Filters... filters) const {
        search_on_globe(to_double(area), detail::make_box_filter(filters...), &ids);
    }

    template <query_area Area, class... Filters>
        requires detail::globe_filters<Filters...>
    [[nodiscard]] query_stats measure_on_globe(const Area& area, Filters... filters) const {
        return search_on_globe(to_double(area), detail::make_box_filter(filters...), nullptr);
    }

    template <class... Filters>
        requires detail::globe_filters<Filters...>
    void nearest_on_globe(const point<double>& target, std::size_t k, std::vector<globe::neighbor>& out,
                          double max_distance = std::numeric_limits<double>::infinity(), Filters... filters) const {
        append_nearest_on_globe({target, max_distance}, k, detail::make_box_filter(filters...), out);
    }

    /// Calls `visitor(std::span<const id_pair>)` with batches of the pairs of boxes that touch: each pair once, with
    /// the smaller id first. The visitor may return false to stop. Returns false if it did, or if the search needs more
    /// than `max_work`, in which a test counts 1 and a pair 16. Allocates memory linear in `size()`.
    template <class Visitor>
    bool visit_pairs(Visitor visitor, std::uint64_t max_work = std::numeric_limits<std::uint64_t>::max()) const {
        return find_all_pairs(detail::pair_callback(visitor), max_work);
    }

    /// Calls `callback(box, id)` for every box.
    template <class Callback>
    void for_each(Callback callback) const {
        store_.chunks.for_each([&](const detail::stored_box<T>& item) { callback(item.bounds, item.id); });
    }

    [[nodiscard]] std::size_t size() const { return store_.nodes.front().count; }
    [[nodiscard]] tree_shape shape() const;
    [[nodiscard]] std::size_t memory_bytes() const;

    // Node access, for drawing the tree. Of a cell's `begin` and `end`, only the difference `size()` is meaningful.
    [[nodiscard]] cell root() const { return make_cell(0); }
    [[nodiscard]] std::array<cell, 4> children(const cell& parent) const {
        const std::uint32_t first = store_.nodes[parent.node].first_child;
        return {make_cell(first), make_cell(first + 1), make_cell(first + 2), make_cell(first + 3)};
    }
    /// Returns the loose bounds, which contain every box in the cell's subtree.
    [[nodiscard]] box<T> bounds(const cell& target_cell) const { return store_.nodes[target_cell.node].bounds(); }
    /// Calls `callback(box, id)` for the boxes of the cell itself: all of a leaf's, or those too large for its
    /// children.
    template <class Callback>
    void for_each_in(const cell& target_cell, Callback callback) const {
        store_.chunks.for_each(store_.get_own_boxes(target_cell.node),
                               [&](const detail::stored_box<T>& item) { callback(item.bounds, item.id); });
    }

protected:
    detail::box_store<T> store_;

private:
    [[nodiscard]] cell make_cell(std::uint32_t index) const {
        const auto& node = store_.nodes[index];
        return {0, node.count, node.depth, node.is_leaf(), index};
    }

    template <class Area>
    void append_hits(const Area& area, const detail::box_filter& filter, std::vector<std::uint32_t>& ids) const;
    template <class Area>
    [[nodiscard]] query_stats compute_statistics(const Area& area) const;
    template <class Result>
    void append_nearest(const circle<double>& search_area, std::size_t k, const detail::box_filter& filter,
                        std::vector<Result>& out) const;
    /// Appends the hits to `ids` unless it is null.
    template <class Area>
    query_stats search_on_globe(const Area& area, const detail::box_filter& filter,
                                std::vector<std::uint32_t>* ids) const;
    void append_nearest_on_globe(const circle<double>& area, std::size_t k, const detail::box_filter& filter,
                                 std::vector<globe::neighbor>& out) const;
    [[nodiscard]] std::optional<surface_hit> cast_to_first_hit(const swept_box<double>& shape,
                                                               const detail::box_filter& filter) const;
    void cast_to_all_hits(const swept_box<double>& shape, const detail::box_filter& filter,
                          std::vector<surface_hit>& hits) const;
    [[nodiscard]] bool find_all_pairs(detail::pair_callback visitor, std::uint64_t max_work) const;
};

}  // namespace quadscope
