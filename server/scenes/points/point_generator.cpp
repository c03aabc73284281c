#include "scenes/points/point_generator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/parallel.hpp"
#include "scenes/planar/motion_kernels.hpp"
#include "scenes/seeded_random.hpp"

namespace quadscope::scenes::points {
namespace {

using namespace planar;

constexpr double swarm_sigma = 0.065;
constexpr double max_linear_speed = 0.025;
constexpr std::uint32_t first_linear_group = 2;

swarm_pose compute_swarm_pose(std::size_t swarm, double t) {
    const auto pose = [](double x, double y, double angle) {
        return swarm_pose{static_cast<float>(x), static_cast<float>(y), static_cast<float>(std::cos(angle)),
                          static_cast<float>(std::sin(angle))};
    };
    return swarm == 0 ? pose(0.5 + 0.28 * std::cos(0.5 * t), 0.5 + 0.28 * std::sin(0.7 * t), 0.6 * t)
                      : pose(0.5 + 0.3 * std::cos(0.37 * t + 2), 0.5 + 0.3 * std::sin(0.45 * t + 1), -0.45 * t);
}

/// Leaves no excess capacity, which at millions of points would be tens of megabytes.
void resize_exactly(std::vector<float>& column, std::size_t count) {
    column.reserve(count);
    column.resize(count);
    column.shrink_to_fit();
}

/// Resizes two columns, and sets each new row to `generate_row(row)`.
template <class Generator>
void resize_pair(std::vector<float>& first, std::vector<float>& second, std::size_t count, bool keep_existing,
                 unsigned threads, const Generator& generate_row) {
    const std::size_t kept_count = keep_existing ? std::min(first.size(), count) : 0;
    resize_exactly(first, count);
    resize_exactly(second, count);
    common::parallel_for_ranges(count - kept_count, threads, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = kept_count + begin; row < kept_count + end; ++row)
            std::tie(first[row], second[row]) = generate_row(row);
    });
}

template <class Column>
auto get_subspan(Column&& column, std::size_t begin, std::size_t end) {
    return std::span(column).subspan(begin, end - begin);
}

std::size_t get_swarm_point_count(const point_generator_options& options) {
    return options.distribution_type == distribution::swarms ? (options.count * 3 + 2) / 5 : 0;
}

std::size_t get_linear_point_count(const point_generator_options& options) {
    return options.distribution_type == distribution::stacked ? 0 : options.count - get_swarm_point_count(options);
}

}  // namespace

std::size_t point_generator::get_memory_bytes(const point_generator_options& options) {
    return (2 * options.count + 2 * get_swarm_point_count(options) + 4 * get_linear_point_count(options)) *
           sizeof(float);
}

void point_generator::resize(const point_generator_options& options) {
    if (options == options_) return;
    const bool keep_existing = options.seed == options_.seed;
    options_ = options;
    try {
        resize_columns(keep_existing);
    } catch (...) {
        // The columns' sizes no longer agree with each other or with `options_`.
        *this = point_generator(threads_);
        throw;
    }
}

void point_generator::resize_columns(bool keep_existing) {
    const std::size_t swarm_count = get_swarm_point_count(options_), linear_count = get_linear_point_count(options_);
    resize_swarm(0, (swarm_count + 1) / 2, keep_existing);
    resize_swarm(1, swarm_count / 2, keep_existing);
    resize_linear_points(0, linear_count, keep_existing);
    resize_linear_points(1, linear_count, keep_existing);
    resize_exactly(xs_, options_.count);
    resize_exactly(ys_, options_.count);
}

void point_generator::resize_swarm(std::uint32_t index, std::size_t count, bool keep_existing) {
    resize_pair(
        swarms_[index].offset_xs, swarms_[index].offset_ys, count, keep_existing, threads_, [&](std::size_t row) {
            seeded_random random(options_.seed, index, row);
            // Box-Muller: std::normal_distribution differs between standard libraries.
            const auto radius = static_cast<float>(swarm_sigma * std::sqrt(-2 * std::log(1 - random.uniform())));
            const auto angle = static_cast<float>(random.uniform(0, 2 * std::numbers::pi));
            return std::pair{radius * std::cos(angle), radius * std::sin(angle)};
        });
}

void point_generator::resize_linear_points(std::uint32_t axis, std::size_t count, bool keep_existing) {
    resize_pair(linear_axes_[axis].phases, linear_axes_[axis].rates, count, keep_existing, threads_,
                [&](std::size_t row) {
                    constexpr double max_rate = max_linear_speed / (2 * (max_coordinate - min_coordinate));
                    seeded_random random(options_.seed, first_linear_group + axis, row);
                    return std::pair{static_cast<float>(random.uniform(0, 0.5)),
                                     static_cast<float>(random.uniform(-max_rate, max_rate))};
                });
}

void point_generator::move_to(double seconds) {
    if (options_.distribution_type == distribution::stacked) {
        const auto center_pose = compute_swarm_pose(0, seconds);
        std::ranges::fill(xs_, center_pose.center_x);
        std::ranges::fill(ys_, center_pose.center_y);
        return;
    }
    std::array<std::span<float>, 2> remaining{xs_, ys_};
    for (std::size_t index = 0; index < swarms_.size(); ++index) {
        const auto& members = swarms_[index];
        const auto pose = compute_swarm_pose(index, seconds);
        common::parallel_for_ranges(members.offset_xs.size(), threads_, [&](std::size_t begin, std::size_t end) {
            compute_swarm_positions(pose, get_subspan(members.offset_xs, begin, end),
                                    get_subspan(members.offset_ys, begin, end), get_subspan(remaining[0], begin, end),
                                    get_subspan(remaining[1], begin, end));
        });
        for (auto& axis : remaining) axis = axis.subspan(members.offset_xs.size());
    }
    common::parallel_for_ranges(remaining[0].size(), threads_, [&](std::size_t begin, std::size_t end) {
        for (std::size_t axis = 0; axis < 2; ++axis) {
            compute_linear_positions(seconds, get_subspan(linear_axes_[axis].phases, begin, end),
                                     get_subspan(linear_axes_[axis].rates, begin, end),
                                     get_subspan(remaining[axis], begin, end));
        }
    });
}

}  // namespace quadscope::scenes::points
