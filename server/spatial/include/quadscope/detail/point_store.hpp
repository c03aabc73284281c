#pragma once

#include <cstddef>
#include <cstdint>

#include <quadscope/detail/buffer.hpp>
#include <quadscope/geometry.hpp>

namespace quadscope::detail {

struct slot_range {
    std::uint32_t begin, end;
    [[nodiscard]] constexpr std::uint32_t size() const { return end - begin; }
};

/// A read-only view of points as three parallel arrays.
template <class T>
struct point_view {
    const T* xs;
    const T* ys;
    const std::uint32_t* ids;  ///< Null for the caller's input, where each id is the slot.
    [[nodiscard]] point<T> at(std::uint32_t slot) const { return {xs[slot], ys[slot]}; }
};

/// A mutable view of points as three parallel arrays.
template <class T>
struct point_columns {
    T* xs;
    T* ys;
    std::uint32_t* ids;
    [[nodiscard]] point_view<T> view() const { return {xs, ys, ids}; }
    [[nodiscard]] point_columns offset_by(std::uint32_t slot) const { return {xs + slot, ys + slot, ids + slot}; }
};

/// Owns a set of columns.
template <class T>
class point_store {
public:
    /// This many slots past the last point are readable, so that a query may load whole vectors.
    static constexpr std::size_t padding = 64;

    /// Allocates uninitialized slots for `count` points that lie within `bounds`.
    void reset(std::uint32_t count, const box<T>& bounds = {});

    [[nodiscard]] std::uint32_t size() const { return size_; }
    [[nodiscard]] const box<T>& bounds() const { return bounds_; }
    [[nodiscard]] std::size_t memory_bytes() const { return memory_.size(); }

    [[nodiscard]] point_columns<T> columns() { return get_column_pointers(); }
    [[nodiscard]] point_view<T> view() const { return get_column_pointers().view(); }

private:
    [[nodiscard]] point_columns<T> get_column_pointers() const {
        T* const xs = memory_.as<T>();
        return {xs, xs + stride_, reinterpret_cast<std::uint32_t*>(xs + 2 * stride_)};
    }

    buffer memory_;
    std::size_t stride_ = 0;  ///< Slots from the start of one column to the next.
    std::uint32_t size_ = 0;
    box<T> bounds_{};
};

}  // namespace quadscope::detail
