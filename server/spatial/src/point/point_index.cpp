// The builds of point_index.
#include <quadscope/point_index.hpp>

#include "common/robust_bounds.hpp"
#include "common/validation.hpp"
#include "point/build_passes.hpp"
#include "point/instantiation.hpp"

namespace quadscope {
namespace {

using detail::point_view;

/// With more than one edit for this many points, a full build is faster than patching.
constexpr std::size_t min_points_per_edit = 200;

template <class T>
std::vector<detail::point_edit<T>> compute_edits(const detail::point_store<T>& previous, point_view<T> input,
                                                 std::uint32_t count, std::span<const std::uint32_t> moved) {
    std::vector<detail::point_edit<T>> edits;
    std::vector<bool> is_moved(previous.size());
    for (const auto id : moved) {
        if (id < previous.size()) is_moved[id] = true;
    }
    const point_view<T> old_points = previous.view();
    for (std::uint32_t slot = 0; slot < previous.size(); ++slot) {
        const std::uint32_t id = old_points.ids[slot];
        if (is_moved[id] || id >= count) [[unlikely]] {
            edits.push_back({old_points.at(slot), id, false});
            if (id < count) edits.push_back({input.at(id), id, true});
        }
    }
    for (std::uint32_t id = previous.size(); id < count; ++id) edits.push_back({input.at(id), id, true});
    return edits;
}

/// Returns `bounds`, reduced to exclude a few distant outliers.
template <class T>
box<T> compute_bounds_without_outliers(point_view<T> input, std::uint32_t count, const box<T>& bounds) {
    constexpr std::uint32_t min_count_for_outliers = 1000;
    if (count <= min_count_for_outliers) return bounds;
    const auto get_position = [&](std::size_t id) { return input.at(id); };
    const box<T> fence = detail::estimate_outlier_fence<T>(count, get_position);
    return contains(fence, bounds) ? bounds : detail::compute_robust_bounds(count, get_position, fence);
}

}  // namespace

template <class T, class Layout>
void point_index<T, Layout>::configure(const options& new_options) {
    detail::validate_options(new_options);
    options_ = new_options;
}

template <class T, class Layout>
void point_index<T, Layout>::build(coordinates xs, coordinates ys) {
    replace_points(xs, ys, [&](point_view<T> input) { layout_.build(input, world_, options_, store_); });
}

template <class T, class Layout>
void point_index<T, Layout>::build(coordinates xs, coordinates ys, const point_index& previous,
                                   std::span<const std::uint32_t> moved) {
    replace_points(xs, ys, [&](point_view<T> input) {
        if constexpr (std::is_same_v<Layout, detail::tree_layout<T>>) {
            const std::size_t change_count =
                moved.size() + std::max(size(), previous.size()) - std::min(size(), previous.size());
            if (&previous != this && change_count <= size() / min_points_per_edit && world_ == previous.world_ &&
                previous.layout_.can_patch(store_.size(), options_)) {
                auto edits = compute_edits(previous.store_, input, store_.size(), moved);
                return layout_.patch(previous.layout_, previous.store_.view(), edits, world_, options_, store_);
            }
        }
        layout_.build(input, world_, options_, store_);
    });
}

template <class T, class Layout>
template <class BuildLayout>
void point_index<T, Layout>::replace_points(coordinates xs, coordinates ys, BuildLayout build_layout) {
    detail::validate_sizes(xs.size(), ys.size());
    const auto count = static_cast<std::uint32_t>(xs.size());
    const point_view<T> input{xs.data(), ys.data(), nullptr};
    const box<T> bounds = count == 0 ? options_.world.value_or(box<T>{})
                                     : detail::build_passes<T>({options_.threads, count}).bounds(input, {0, count});
    if (!detail::is_finite(bounds)) detail::throw_non_finite_point(xs, ys);

    // Outliers only add depth to a tree, and a scan has no cells, so only a grid excludes them.
    const bool has_uniform_cells = std::is_same_v<Layout, detail::grid_layout<T>> && options_.max_depth > 0;
    world_ = options_.world ? *options_.world
                            : detail::compute_enclosing_square(
                                  has_uniform_cells ? compute_bounds_without_outliers(input, count, bounds) : bounds);
    try {
        store_.reset(count, bounds);
        build_layout(input);
    } catch (...) {  // Out of memory, after the previous points were overwritten.
        store_ = {};
        layout_ = {};
        throw;
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define QUADSCOPE_INSTANTIATE_BUILDS(index)               \
    template void index::configure(const options&);       \
    template void index::build(coordinates, coordinates); \
    template void index::build(coordinates, coordinates, const index&, std::span<const std::uint32_t>);
// NOLINTEND(bugprone-macro-parentheses)

QUADSCOPE_FOR_EACH_POINT_INDEX(QUADSCOPE_INSTANTIATE_BUILDS)

}  // namespace quadscope
