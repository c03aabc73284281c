#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <tuple>

#include <quadscope/point_index.hpp>

#include "common/small_array.hpp"
#include "simd/build_kernels.hpp"

namespace quadscope::detail {

/// A nearest search for up to this many neighbors does not allocate.
inline constexpr std::size_t max_inline_k = 128;

/// Whether `range` is a large leaf of coincident points. Such points are sorted by id.
template <class T>
bool is_large_coincident_range(const point_view<T>& points, slot_range range) {
    if (range.size() < 128) return false;
    const point<T> p = points.at(range.begin);
    return p == points.at(range.end - 1) &&
           build_kernels<T>::get_best_table().bounds(points, range) == box<T>{p.x, p.y, p.x, p.y};
}

/// The scalar search, for any metric: depth first, with the candidates in a max-heap.
///
/// Area is a circle in that metric, with `contains` and `touches`. `get_center()` returns its centre,
/// `compute_distance(point)` a monotonic function of the distance from it, and `set_limit` takes such a value as the
/// new radius. `may_contain(point)` is a quick test that has false positives.
template <class T, class Layout, class Area>
class nearest_search {
public:
    struct candidate {
        Area::distance_type distance;
        std::uint32_t id, slot;

        friend bool operator<(const candidate& a, const candidate& b) {
            return std::tie(a.distance, a.id) < std::tie(b.distance, b.id);
        }
    };

    /// `k` must be at least 1.
    nearest_search(const point_index<T, Layout>& index, const point_view<T>& points, const Area& area, std::size_t k,
                   id_filter filter)
        : storage_(k), index_(index), points_(points), area_(area), filter_(filter), heap_(storage_.data(), k) {}

    /// Returns the neighbors, nearest first.
    std::span<const candidate> run() {
        descend(index_.root(), to_double(index_.extent()));
        const std::span<candidate> found = heap_.first(size_);
        std::sort_heap(found.begin(), found.end());
        return found;
    }

private:
    static constexpr std::uint32_t min_points_to_split = 16;

    void descend(const cell& current, const box<double>& bounds) {
        if (current.is_leaf || current.size() < min_points_to_split) return scan({current.begin, current.end});
        const point<double> split = to_double(index_.split_point(current)), target = area_.get_center();
        const std::array<cell, 4> children = index_.children(current);
        const unsigned nearest = quadrant_of(target, split);
        const unsigned nearer_side = std::abs(target.x - split.x) <= std::abs(target.y - split.y) ? 1 : 2;
        for (const unsigned i : {nearest, nearest ^ nearer_side, nearest ^ nearer_side ^ 3U, nearest ^ 3U}) {
            const box<double> child_bounds = quadrant(bounds, split, i);
            if (children[i].size() != 0 && touches(area_, child_bounds)) descend(children[i], child_bounds);
        }
    }

    void scan(slot_range range) {
        // Once one coincident point is rejected, all later ones would be too.
        const bool is_coincident = is_large_coincident_range(points_, range);
        for (std::uint32_t slot = range.begin; slot < range.end; ++slot) {
            const point<double> p = to_double(points_.at(slot));
            const bool is_near_enough =
                area_.may_contain(p) && add_candidate({area_.compute_distance(p), points_.ids[slot], slot});
            if (is_coincident && !is_near_enough) break;
        }
        if (size_ == heap_.size() && heap_.front().distance < area_.get_limit())
            area_.set_limit(heap_.front().distance);
    }

    /// Returns whether `added` is near enough, whatever the filter says.
    bool add_candidate(const candidate& added) {
        const bool is_full = size_ == heap_.size();
        if (is_full ? !(added < heap_.front()) : added.distance > area_.get_limit()) return false;
        if (filter_ && !filter_(added.id)) return true;
        if (is_full) std::pop_heap(heap_.begin(), heap_.begin() + size_--);
        heap_[size_++] = added;
        std::push_heap(heap_.begin(), heap_.begin() + size_);
        return true;
    }

    small_array<candidate, max_inline_k> storage_;
    const point_index<T, Layout>& index_;
    point_view<T> points_;
    Area area_;  ///< Contains all points that can still be among the neighbors.
    id_filter filter_;
    std::span<candidate> heap_;  ///< The first size_ entries are a max-heap by distance.
    std::size_t size_ = 0;
};

}  // namespace quadscope::detail
