#include "simd/box_build_kernels.hpp"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/box_build_kernels.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

#include "box/box_placement.hpp"
#include "simd/box_lanes-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace quadscope::detail::HWY_NAMESPACE {
namespace {

template <class D, class T = hn::TFromD<D>>
struct box_vectors {
    hn::Vec<D> x0, y0, x1, y1;

    static HWY_INLINE box_vectors broadcast(const box<T>& b) {
        return {hn::Set(D(), b.x0), hn::Set(D(), b.y0), hn::Set(D(), b.x1), hn::Set(D(), b.y1)};
    }

    // These three are the SIMD form of to_center_extent.
    [[nodiscard]] HWY_INLINE hn::Vec<D> compute_center_x() const { return compute_midpoint(x0, x1); }
    [[nodiscard]] HWY_INLINE hn::Vec<D> compute_center_y() const { return compute_midpoint(y0, y1); }
    [[nodiscard]] HWY_INLINE hn::Vec<D> compute_half_extent() const {
        const auto x = compute_center_x(), y = compute_center_y();
        return hn::Mul(hn::Max(hn::Max(hn::Sub(x1, x), hn::Sub(x, x0)), hn::Max(hn::Sub(y1, y), hn::Sub(y, y0))),
                       hn::Set(D(), center_extent<T>::rounding_factor));
    }

    HWY_INLINE void extend_to(const box_vectors& other) {
        x0 = hn::Min(x0, other.x0);
        y0 = hn::Min(y0, other.y0);
        x1 = hn::Max(x1, other.x1);
        y1 = hn::Max(y1, other.y1);
    }

    [[nodiscard]] HWY_INLINE box<T> reduce_to_hull() const {
        return {hn::GetLane(hn::MinOfLanes(D(), x0)), hn::GetLane(hn::MinOfLanes(D(), y0)),
                hn::GetLane(hn::MaxOfLanes(D(), x1)), hn::GetLane(hn::MaxOfLanes(D(), y1))};
    }

    static HWY_INLINE hn::Vec<D> compute_midpoint(hn::Vec<D> low, hn::Vec<D> high) {
        return hn::Add(hn::Mul(low, hn::Set(D(), T{0.5})), hn::Mul(high, hn::Set(D(), T{0.5})));
    }
};

/// Calls `callback(index, vectors)` for each vector of boxes. The last one is padded with copies of the last box.
template <class T, class Callback>
HWY_INLINE void for_each_box_vector(std::span<const box<T>> boxes, const Callback& callback) {
    const tag<T> d;
    std::array<box<T>, max_lanes> padded;
    for (std::size_t index = 0; index < boxes.size(); index += hn::Lanes(d)) {
        const box<T>* source = &boxes[index];
        if (HWY_UNLIKELY(index + hn::Lanes(d) > boxes.size())) {
            for (std::size_t lane = 0; lane < hn::Lanes(d); ++lane)
                padded[lane] = boxes[std::min(index + lane, boxes.size() - 1)];
            source = padded.data();
        }
        box_vectors<tag<T>> next;
        hn::LoadInterleaved4(d, &source->x0, next.x0, next.y0, next.x1, next.y1);
        callback(index, next);
    }
}

template <class T>
std::optional<box<T>> compute_center_bounds(std::span<const box<T>> boxes) {
    const tag<T> d;
    auto bounds = box_vectors<tag<T>>::broadcast(empty_bounds<T>);
    auto is_valid = hn::FirstN(d, hn::Lanes(d));
    for_each_box_vector(boxes, [&](std::size_t /*index*/, const box_vectors<tag<T>>& next) HWY_ATTR {
        const auto x = next.compute_center_x(), y = next.compute_center_y();
        // A centre is finite only if both edges are.
        const auto is_finite = hn::And(hn::IsFinite(x), hn::IsFinite(y));
        is_valid = hn::And(hn::And(is_valid, is_finite), hn::And(hn::Le(next.x0, next.x1), hn::Le(next.y0, next.y1)));
        bounds.extend_to({x, y, x, y});
    });
    if (!hn::AllTrue(d, is_valid)) return std::nullopt;
    return bounds.reduce_to_hull();
}

template <class T>
void locate_boxes(std::span<const box<T>> boxes, const descendant_grid<T>& grid_argument, std::uint32_t* cells) {
    const tag<T> d;
    const hn::Rebind<std::int32_t, tag<T>> integers;
    const descendant_grid<T> grid = grid_argument;
    const auto side = static_cast<T>(1U << grid.levels);
    for_each_box_vector(boxes, [&](std::size_t index, const box_vectors<tag<T>>& next) HWY_ATTR {
        auto is_certain = hn::Le(next.compute_half_extent(), hn::Set(d, grid.max_half_extent));
        const auto locate = [&](hn::Vec<tag<T>> center, T split) HWY_ATTR {
            const auto offset = hn::Mul(hn::Sub(center, hn::Set(d, split)), hn::Set(d, grid.scale));
            // The cells on the border extend to infinity.
            const auto position =
                hn::Min(hn::Max(hn::Add(offset, hn::Set(d, side / 2)), hn::Set(d, T{0.5})), hn::Set(d, side - T{0.5}));
            const auto cell = hn::Floor(position);
            const auto distance_to_middle = hn::Abs(hn::Sub(hn::Sub(position, cell), hn::Set(d, T{0.5})));
            is_certain = hn::And(is_certain, hn::Lt(distance_to_middle, hn::Set(d, T{0.5} - grid.tolerance)));
            return cell;
        };
        const auto column = locate(next.compute_center_x(), grid.split.x);
        const auto row = locate(next.compute_center_y(), grid.split.y);
        const auto cell = hn::IfThenElse(is_certain, hn::Add(hn::Mul(row, hn::Set(d, side)), column), hn::Set(d, -1));
        hn::Vec<decltype(integers)> converted;
        if constexpr (std::is_same_v<T, float>) {
            converted = hn::ConvertTo(integers, cell);
        } else {
            converted = hn::DemoteTo(integers, cell);
        }
        const id_tag<tag<T>> words;
        store_first(hn::BitCast(words, converted), words, cells + index, std::min(boxes.size() - index, hn::Lanes(d)));
    });
}

template <class T>
list_extent<T> compute_list_extent(const box_chunks<T>& chunks, const box_list& list) {
    const quad_tag<T> d;
    const auto empty = box_vectors<quad_tag<T>>::broadcast(empty_bounds<T>);
    auto bounds = empty;
    auto max_half_extent = hn::Zero(d);
    for (std::uint32_t chunk = list.head; chunk != null_index; chunk = chunks.get_links()[chunk]) {
        const box_quad<T>& quad = chunks.get_quads()[chunk];
        for (std::size_t lane = 0; lane < chunk_lanes; lane += hn::Lanes(d)) {
            box_vectors<quad_tag<T>> next{hn::Load(d, &quad.x0[lane]), hn::Load(d, &quad.y0[lane]),
                                          hn::Load(d, &quad.x1[lane]), hn::Load(d, &quad.y1[lane])};
            const auto is_used = hn::Le(next.x0, next.x1);
            max_half_extent = hn::Max(max_half_extent, hn::IfThenElseZero(is_used, next.compute_half_extent()));
            if (chunk == list.head) {
                next = {hn::IfThenElse(is_used, next.x0, empty.x0), hn::IfThenElse(is_used, next.y0, empty.y0),
                        hn::IfThenElse(is_used, next.x1, empty.x1), hn::IfThenElse(is_used, next.y1, empty.y1)};
            }
            bounds.extend_to(next);
        }
    }
    return {bounds.reduce_to_hull(), hn::GetLane(hn::MaxOfLanes(d, max_half_extent))};
}

template <class T>
constexpr box_build_kernels<T> kernels{compute_center_bounds<T>, locate_boxes<T>, compute_list_extent<T>};

const kernel_tables<box_build_kernels>* get_box_build_tables() {
    static constexpr std::tuple tables{kernels<float>, kernels<double>};
    return &tables;
}

}  // namespace
}  // namespace quadscope::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quadscope::detail {
QUADSCOPE_DISPATCH(box_build_kernels, get_box_build_tables)
}  // namespace quadscope::detail
#endif
