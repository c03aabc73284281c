#pragma once

#include <array>
#include <cstdint>
#include <quadscope/geometry.hpp>
#include <vector>

#include "scenes/planar/motion_kernels.hpp"

namespace quadscope::scenes::boxes {

struct box_generator_options {
    std::uint32_t count = 0, seed = 0;
    double large_fraction = 0, moving_fraction = 0;

    bool operator==(const box_generator_options&) const = default;
};

/// The depth of the smallest cell of the world that is as large as a small box.
std::uint32_t get_max_box_depth(const box_generator_options& options);
/// Slightly above the expected number of pairs that touch.
std::size_t estimate_pair_count(const box_generator_options& options);

/// Generates the boxes. Large boxes have the lowest ids and moving boxes the highest. Positions are a pure function of
/// time.
class box_generator {
public:
    static constexpr float small_size = 10, large_size = 200;
    static constexpr std::size_t bytes_per_box = 6 * sizeof(float);

    explicit box_generator(const box_generator_options& options);

    /// Returns the world's side length. It grows with the box count, so that the density is constant.
    float get_side() const { return side_; }
    std::uint32_t get_first_moving_id() const { return first_moving_id_; }

    void move_to(double seconds);

    box<float> operator[](std::uint32_t id) const {
        const float size = get_box_size(id);
        const float scale = (side_ - size) * (1 / (planar::max_coordinate - planar::min_coordinate));
        const float x = (axes_[0].positions[id] - planar::min_coordinate) * scale,
                    y = (axes_[1].positions[id] - planar::min_coordinate) * scale;
        return {x, y, std::min(x + size, side_), std::min(y + size, side_)};
    }

private:
    float get_box_size(std::uint32_t id) const { return id < large_count_ ? large_size : small_size; }
    void update_positions(double seconds, std::uint32_t first);

    struct axis {
        std::vector<float> phases, rates, positions;
    };

    float side_;
    std::uint32_t large_count_, first_moving_id_;
    std::array<axis, 2> axes_;
};

}  // namespace quadscope::scenes::boxes
