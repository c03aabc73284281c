#pragma once

#include <compare>
#include <cstdint>

namespace quadscope::protocol {

/// One of the 2^level x 2^level tiles of the world.
struct tile_id {
    unsigned level = 0;
    std::uint64_t column = 0, row = 0;

    tile_id get_child(unsigned index) const { return {level + 1, column * 2 + (index & 1), row * 2 + (index >> 1)}; }
    bool operator==(const tile_id&) const = default;
};

/// The part of the world that a frame shows, in tiles of `tile_level`.
struct tile_range {
    unsigned tile_level = 0;
    std::uint64_t x = 0, y = 0;
    std::uint64_t columns = 1, rows = 1;

    /// Returns whether the intersection with `other` has a positive area.
    bool overlaps(const tile_id& other) const {
        const auto overlaps_on_axis = [&](std::uint64_t position, std::uint64_t first, std::uint64_t count) {
            if (other.level >= tile_level) return (position >> (other.level - tile_level)) - first < count;
            const unsigned shift = tile_level - other.level;
            return position >= first >> shift && position <= (first + count - 1) >> shift;
        };
        return overlaps_on_axis(other.column, x, columns) && overlaps_on_axis(other.row, y, rows);
    }

    /// Returns the same rectangle in tiles of the finer `level`.
    tile_range to_level(unsigned level) const {
        const unsigned shift = level - tile_level;
        return {level, x << shift, y << shift, columns << shift, rows << shift};
    }

    std::uint64_t get_tile_count() const { return columns * rows; }
    bool is_whole_world() const { return get_tile_count() == std::uint64_t{1} << 2 * tile_level; }
    auto operator<=>(const tile_range&) const = default;
};

}  // namespace quadscope::protocol
