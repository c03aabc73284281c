#pragma once

#include <vector>

#include "protocol/frames/points_frame.hpp"
#include "scenes/view_key.hpp"

namespace quadscope::scenes::planar {

/// Counts items per tile, for a view that has too many to encode individually.
class density_counter {
public:
    explicit density_counter(const view_key& key);

    /// Returns the view's tile range at the density level.
    const protocol::tile_range& get_grid() const { return grid_; }
    void add(std::uint64_t column, std::uint64_t row, std::uint32_t count) {
        counts_[row * grid_.columns + column] += count;
    }

    /// Also limits `frame.cell_level` to less than the density level. `frame.count` must be set.
    void write_into(protocol::points_frame& frame) const;

private:
    protocol::tile_range grid_;
    std::vector<std::uint32_t> counts_;
};

}  // namespace quadscope::scenes::planar
