#pragma once

#include <cstdint>
#include <optional>
#include <quadscope/geometry.hpp>
#include <vector>

namespace quadscope::datasets {

/// Points in `xs` and `ys`, or else `boxes`: the forms that the library's indexes are built from. If any item is a box,
/// the points are boxes of size zero. A box across ±180 has x0 > x1.
template <class T>
struct basic_geometry_column {
    std::vector<T> xs, ys;
    std::vector<box<T>> boxes;
    bool holds_boxes = false;

    std::uint32_t size() const { return static_cast<std::uint32_t>(holds_boxes ? boxes.size() : xs.size()); }
    box<T> operator[](std::size_t item) const {
        return holds_boxes ? boxes[item] : box<T>{xs[item], ys[item], xs[item], ys[item]};
    }
    std::size_t get_memory_bytes() const {
        return (xs.capacity() + ys.capacity()) * sizeof(T) + boxes.capacity() * sizeof(box<T>);
    }

    void push_back(const box<T>& bounds) {
        if (holds_boxes) return boxes.push_back(bounds);
        xs.push_back(bounds.x0);
        ys.push_back(bounds.y0);
    }
    /// Sets the bounds of `item`, or appends an item if `item` is size().
    void set_bounds(std::uint32_t item, const box<T>& bounds) {
        if (item == size()) {
            push_back(bounds);
        } else if (holds_boxes) {
            boxes[item] = bounds;
        } else {
            xs[item] = bounds.x0;
            ys[item] = bounds.y0;
        }
    }
    void reserve(std::size_t count) {
        if (holds_boxes) return boxes.reserve(count);
        xs.reserve(count);
        ys.reserve(count);
    }
    void resize(std::size_t count) {
        if (holds_boxes) return boxes.resize(count);
        xs.resize(count);
        ys.resize(count);
    }
    /// Keeps the reserved capacity.
    void convert_to_boxes() {
        if (holds_boxes) return;
        boxes.reserve(xs.capacity());
        for (std::uint32_t item = 0; item < size(); ++item) boxes.push_back((*this)[item]);
        holds_boxes = true;
        xs = std::vector<T>();
        ys = std::vector<T>();
    }
};

using geometry_column = basic_geometry_column<double>;

/// Returns the indices in both columns whose bounds differ, or nullopt if there are more than `max_count`. Both columns
/// must have the same `holds_boxes`.
std::optional<std::vector<std::uint32_t>> find_moved_items(const geometry_column& current,
                                                           const geometry_column& previous, std::size_t max_count);
/// Returns the bounding box of all items, which never crosses ±180, or nullopt if there are none.
std::optional<box<double>> compute_extent(const geometry_column& geometry);

}  // namespace quadscope::datasets
