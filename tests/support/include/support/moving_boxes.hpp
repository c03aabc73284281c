#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <support/point_sets.hpp>

namespace quadscope::support {

/// Boxes of side 10, one for each 100 units of area, that move by up to 1 in each step and reflect at the border.
class moving_boxes {
public:
    moving_boxes(std::uint32_t count, double moving_fraction, double large_fraction)
        : side(10 * std::sqrt(static_cast<float>(count))) {
        random_source random(count);
        for (std::uint32_t id = 0; id < count; ++id) {
            const double half_side = random.uniform() < large_fraction ? 100 : 5;
            const double x = random.uniform(half_side, side - half_side),
                         y = random.uniform(half_side, side - half_side);
            boxes.push_back({static_cast<float>(x - half_side), static_cast<float>(y - half_side),
                             static_cast<float>(x + half_side), static_cast<float>(y + half_side)});
            if (random.uniform() >= moving_fraction) continue;
            moving_ids.push_back(id);
            velocities.push_back(
                {static_cast<float>(random.uniform(-1, 1)), static_cast<float>(random.uniform(-1, 1))});
        }
    }

    void step() {
        for (std::size_t index = 0; index < moving_ids.size(); ++index) {
            box<float>& b = boxes[moving_ids[index]];
            point<float>& velocity = velocities[index];
            if (b.x0 + velocity.x < 0 || b.x1 + velocity.x > side) velocity.x = -velocity.x;
            if (b.y0 + velocity.y < 0 || b.y1 + velocity.y > side) velocity.y = -velocity.y;
            b = {b.x0 + velocity.x, b.y0 + velocity.y, b.x1 + velocity.x, b.y1 + velocity.y};
        }
    }

    float side;
    std::vector<box<float>> boxes;  ///< By id.
    std::vector<std::uint32_t> moving_ids;
    std::vector<point<float>> velocities;  ///< Parallel to `moving_ids`.
};

}  // namespace quadscope::support
