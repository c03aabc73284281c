#include "datasets/geometry_column.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "datasets/coordinates.hpp"

namespace quadscope::datasets {

std::optional<std::vector<std::uint32_t>> find_moved_items(const geometry_column& current,
                                                           const geometry_column& previous, std::size_t max_count) {
    constexpr std::uint32_t run_length = 256;
    std::vector<std::uint32_t> moved;
    const std::uint32_t common_count = std::min(current.size(), previous.size());
    for (std::uint32_t begin = 0; begin < common_count; begin += run_length) {
        const std::uint32_t end = std::min(begin + run_length, common_count);
        const auto is_same = [&](const auto& values, const auto& old_values, std::uint32_t from, std::uint32_t count) {
            return std::memcmp(&values[from], &old_values[from], count * sizeof values[0]) == 0;
        };
        const auto are_unchanged = [&](std::uint32_t from, std::uint32_t count) {
            if (current.holds_boxes) return is_same(current.boxes, previous.boxes, from, count);
            return is_same(current.xs, previous.xs, from, count) && is_same(current.ys, previous.ys, from, count);
        };
        if (are_unchanged(begin, end - begin)) continue;
        for (std::uint32_t item = begin; item < end; ++item) {
            if (!are_unchanged(item, 1)) moved.push_back(item);
        }
        if (moved.size() > max_count) return std::nullopt;
    }
    return moved;
}

std::optional<box<double>> compute_extent(const geometry_column& geometry) {
    if (geometry.size() == 0) return std::nullopt;
    auto extent = globe::get_unwrapped_bounds(geometry[0]);
    for (const auto& item : geometry.boxes) extent = hull(extent, globe::get_unwrapped_bounds(item));
    for (const auto [x, y] : std::views::zip(geometry.xs, geometry.ys)) extent = hull(extent, {x, y, x, y});
    return extent;
}

}  // namespace quadscope::datasets
