#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace quadscope::scenes::points {

enum class distribution : std::uint8_t { swarms, uniform, stacked };

struct point_generator_options {
    std::size_t count = 0;
    distribution distribution_type = distribution::swarms;
    std::uint32_t seed = 0;

    bool operator==(const point_generator_options&) const = default;
};

/// Generates the moving points: first the two swarms, then the linear points. Positions are a pure function of time.
class point_generator {
public:
    explicit point_generator(unsigned threads) : threads_(threads) {}

    static std::size_t get_memory_bytes(const point_generator_options& options);

    /// A change of `options.count` preserves the remaining points. If it throws, the generator is empty, and a later
    /// call generates all points again.
    void resize(const point_generator_options& options);
    void move_to(double seconds);

    std::span<const float> get_xs() const { return xs_; }
    std::span<const float> get_ys() const { return ys_; }

private:
    struct swarm {
        std::vector<float> offset_xs, offset_ys;
    };
    struct linear_axis {
        std::vector<float> phases, rates;
    };

    void resize_columns(bool keep_existing);
    void resize_swarm(std::uint32_t index, std::size_t count, bool keep_existing);
    void resize_linear_points(std::uint32_t axis, std::size_t count, bool keep_existing);

    unsigned threads_;
    point_generator_options options_;
    std::array<swarm, 2> swarms_;
    std::array<linear_axis, 2> linear_axes_;
    std::vector<float> xs_, ys_;
};

}  // namespace quadscope::scenes::points
