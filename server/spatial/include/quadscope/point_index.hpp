#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include <quadscope/cell.hpp>
#include <quadscope/detail/callback_ref.hpp>
#include <quadscope/detail/id_filter.hpp>
#include <quadscope/detail/point_store.hpp>
#include <quadscope/geometry.hpp>
#include <quadscope/globe.hpp>
#include <quadscope/point_options.hpp>
#include <quadscope/query_types.hpp>

namespace quadscope {
namespace detail {

/// Selects the great-circle metric for a circle, and wrapping at the antimeridian for a box.
template <class Area>
struct area_on_globe {
    Area area;
};

}  // namespace detail

/// The interface of point_tree and point_grid, which differ only in their cell layout. Const members may be called
/// concurrently. Every query returns the same result as a linear scan with the predicates of geometry.hpp, and throws
/// std::invalid_argument for a NaN or for a centre that is not finite.
template <class T, class Layout>
class point_index {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "coordinates must be float or double");

public:
    using options = point_options<T>;
    using coordinate = T;
    using coordinates = std::span<const T>;

    point_index() = default;
    explicit point_index(const options& new_options) { configure(new_options); }

    /// Takes effect on the next build. Throws std::invalid_argument for an option out of range.
    void configure(const options& new_options);

    /// Replaces all points with a copy of `xs` and `ys`; a point's id is its index in the spans. Throws
    /// std::invalid_argument, and changes nothing, if a coordinate is not finite or the sizes differ.
    void build(coordinates xs, coordinates ys);

    /// Builds incrementally. The points must equal those of `previous`, except for the ids in `moved` and any appended
    /// or removed at the end. With few changes, a tree copies the unchanged cells, which is several times faster.
    void build(coordinates xs, coordinates ys, const point_index& previous, std::span<const std::uint32_t> moved);

    /// Appends the ids of the points in the area, in no particular order.
    template <query_area Area>
    void query(const Area& area, std::vector<std::uint32_t>& ids) const {
        append_hits(to_double(area), ids);
    }

    template <query_area Area>
    [[nodiscard]] std::size_t count(const Area& area) const {
        return count_hits(to_double(area));
    }

    /// Calls `visitor(id)` for each point in the area until it returns false; it may also return nothing.
    /// Returns whether the visit ran to its end.
    template <query_area Area, class Visitor>
    bool visit(const Area& area, Visitor visitor) const {
        return visit_hits(to_double(area), visitor);
    }

    template <query_area Area>
    [[nodiscard]] query_stats measure(const Area& area) const {
        return compute_statistics(to_double(area));
    }

    /// Appends the `k` points nearest to `target` that are within `max_distance`: nearest first, ties by smaller id.
    template <class Q, nearest_result Result>
    void nearest(const point<Q>& target, std::size_t k, std::vector<Result>& out,
                 double max_distance = std::numeric_limits<double>::infinity()) const {
        find_nearest({to_double(target), max_distance}, k, {}, out);
    }

    /// Searches only the points for which `filter(id)` is true.
    template <class Q, nearest_result Result, class Filter>
    void nearest(const point<Q>& target, std::size_t k, std::vector<Result>& out, double max_distance,
                 Filter filter) const {
        find_nearest({to_double(target), max_distance}, k, detail::id_filter::make_reference(filter), out);
    }

    /// Replaces `neighbors` by the min(k, size()) nearest points of each target (`xs[i]`, `ys[i]`), in the order of the
    /// targets. The batch calls use up to `thread_count` threads, on which no result depends. If an argument is
    /// invalid, they throw std::invalid_argument and change nothing.
    void find_nearest_batch(coordinates xs, coordinates ys, std::size_t k, std::vector<neighbor>& neighbors,
                            int thread_count = 1) const;

    /// Replaces `offsets` and `ids`: the points in `areas[i]` are `ids[offsets[i]]` up to `ids[offsets[i + 1]]`.
    void query_batch(std::span<const circle<T>> areas, std::vector<std::size_t>& offsets,
                     std::vector<std::uint32_t>& ids, int thread_count = 1) const {
        list_batch_hits(areas, offsets, ids, thread_count);
    }
    void query_batch(std::span<const box<T>> areas, std::vector<std::size_t>& offsets, std::vector<std::uint32_t>& ids,
                     int thread_count = 1) const {
        list_batch_hits(areas, offsets, ids, thread_count);
    }

    /// Replaces `pairs` by the pairs of points that are at most `radius` apart: each once, with the smaller id first.
    void find_pairs_within(double radius, std::vector<id_pair>& pairs, int thread_count = 1) const;

    // The queries on the globe use globe::compute_distance: coordinates are degrees, and distances are metres. They
    // apply globe::normalize_point to the centre, and throw std::invalid_argument if a point lies outside globe::world.
    // A box with x0 > x1 crosses the antimeridian.

    template <query_area Area = circle<double>>
    void query_on_globe(const Area& area, std::vector<std::uint32_t>& ids) const {
        append_hits(detail::area_on_globe{to_double(area)}, ids);
    }

    template <query_area Area = circle<double>>
    [[nodiscard]] std::size_t count_on_globe(const Area& area) const {
        return count_hits(detail::area_on_globe{to_double(area)});
    }

    template <query_area Area = circle<double>, class Visitor>
    bool visit_on_globe(const Area& area, Visitor visitor) const {
        return visit_hits(detail::area_on_globe{to_double(area)}, visitor);
    }

    template <query_area Area = circle<double>>
    [[nodiscard]] query_stats measure_on_globe(const Area& area) const {
        return compute_statistics(detail::area_on_globe{to_double(area)});
    }

    void nearest_on_globe(const point<double>& target, std::size_t k, std::vector<globe::neighbor>& out,
                          double max_distance = std::numeric_limits<double>::infinity()) const {
        find_nearest_on_globe({target, max_distance}, k, {}, out);
    }

    template <class Filter>
    void nearest_on_globe(const point<double>& target, std::size_t k, std::vector<globe::neighbor>& out,
                          double max_distance, Filter filter) const {
        find_nearest_on_globe({target, max_distance}, k, detail::id_filter::make_reference(filter), out);
    }

    [[nodiscard]] std::size_t size() const { return store_.size(); }
    [[nodiscard]] tree_shape shape() const { return layout_.shape(); }
    /// Everything that the index has allocated, scratch space included.
    [[nodiscard]] std::size_t memory_bytes() const { return store_.memory_bytes() + layout_.memory_bytes(); }

    /// The root cell of the last build.
    [[nodiscard]] const box<T>& world() const { return world_; }
    /// The world, extended to contain the points outside it. Cells on the world's border extend to this box.
    [[nodiscard]] box<T> extent() const { return hull(world_, store_.bounds()); }

    [[nodiscard]] cell root() const { return {0, store_.size(), 0, shape().depth == 0, 0}; }
    /// Top left, top right, bottom left, bottom right, with y down. `parent` must not be a leaf.
    [[nodiscard]] std::array<cell, 4> children(const cell& parent) const {
        return {layout_.get_child(parent, 0), layout_.get_child(parent, 1), layout_.get_child(parent, 2),
                layout_.get_child(parent, 3)};
    }
    /// Where the split lines of `parent` cross; `quadrant` turns it into the children's boxes.
    [[nodiscard]] point<T> split_point(const cell& parent) const { return layout_.split_point(parent); }
    /// The leaves at or below a cell, in constant time.
    [[nodiscard]] std::size_t leaf_count(const cell& c) const { return c.is_leaf ? 1 : layout_.leaf_count(c); }

    [[nodiscard]] std::uint32_t id_at(std::uint32_t slot) const { return store_.view().ids[slot]; }
    [[nodiscard]] point<T> point_at(std::uint32_t slot) const { return store_.view().at(slot); }

private:
    template <class BuildLayout>
    void replace_points(coordinates xs, coordinates ys, BuildLayout build_layout);
    template <class Area>
    void append_hits(const Area& area, std::vector<std::uint32_t>& ids) const {
        auto append = [&ids](detail::id_span hits) { ids.insert(ids.end(), hits.begin(), hits.end()); };
        list_hits(area, detail::id_sink(append));
    }
    template <class Area, class Visitor>
    bool visit_hits(const Area& area, Visitor& visitor) const {
        auto visit_batch = [&visitor](detail::id_span hits) {
            return std::all_of(hits.begin(), hits.end(), [&](std::uint32_t id) {
                return detail::id_callback::call<Visitor>(static_cast<void*>(&visitor), id);
            });
        };
        return list_hits(area, detail::id_sink(visit_batch));
    }
    /// Returns false if `sink` stopped the query.
    template <class Area>
    bool list_hits(const Area& area, detail::id_sink sink) const;
    template <class Area>
    void list_batch_hits(std::span<const Area> areas, std::vector<std::size_t>& offsets,
                         std::vector<std::uint32_t>& ids, int thread_count) const;
    template <class Area>
    [[nodiscard]] std::size_t count_hits(const Area& area) const;
    template <class Area>
    [[nodiscard]] query_stats compute_statistics(const Area& area) const;
    template <class Result>
    void find_nearest(const circle<double>& search_area, std::size_t k, detail::id_filter filter,
                      std::vector<Result>& out) const;
    void find_nearest_on_globe(const circle<double>& search_area, std::size_t k, detail::id_filter filter,
                               std::vector<globe::neighbor>& out) const;

    options options_;
    box<T> world_{0, 0, 1, 1};
    detail::point_store<T> store_;
    Layout layout_;
};

}  // namespace quadscope
