#include "scenes/boxes/box_generator.hpp"

#include <cmath>

#include "scenes/scene.hpp"
#include "scenes/seeded_random.hpp"

namespace quadscope::scenes::boxes {
namespace {

constexpr double max_speed = 1.0 * ticks_per_second;

std::uint32_t scale_count(std::uint32_t count, double fraction) {
    return static_cast<std::uint32_t>(std::lround(count * fraction));
}

float get_world_side(std::uint32_t count) {
    return std::max(250.0F, 10 * std::sqrt(static_cast<float>(count)));
}

}  // namespace

std::uint32_t get_max_box_depth(const box_generator_options& options) {
    return static_cast<std::uint32_t>(std::ilogb(get_world_side(options.count) / box_generator::small_size));
}

std::size_t estimate_pair_count(const box_generator_options& options) {
    const double side = get_world_side(options.count);
    const auto get_touch_probability = [side](double first_size, double second_size) {
        const double per_axis = std::min(1.0, (first_size + second_size) / (side - std::min(first_size, second_size)));
        return per_axis * per_axis;
    };
    const double large_count = scale_count(options.count, options.large_fraction),
                 small_count = options.count - large_count;
    const double expected_count =
        small_count * small_count / 2 * get_touch_probability(box_generator::small_size, box_generator::small_size) +
        small_count * large_count * get_touch_probability(box_generator::small_size, box_generator::large_size) +
        large_count * large_count / 2 * get_touch_probability(box_generator::large_size, box_generator::large_size);
    return static_cast<std::size_t>(expected_count * 1.05);
}

box_generator::box_generator(const box_generator_options& options)
    : side_(get_world_side(options.count)),
      large_count_(scale_count(options.count, options.large_fraction)),
      first_moving_id_(options.count - scale_count(options.count, options.moving_fraction)) {
    for (std::uint32_t index = 0; index < axes_.size(); ++index) {
        auto& [phases, rates, positions] = axes_[index];
        for (auto* column : {&phases, &rates, &positions}) column->resize(options.count);
        for (std::uint32_t id = 0; id < options.count; ++id) {
            seeded_random random(options.seed, index, id);
            phases[id] = static_cast<float>(random.uniform(0, 0.5));
            rates[id] = static_cast<float>(random.uniform(-max_speed, max_speed) / (2 * (side_ - get_box_size(id))));
        }
    }
    update_positions(0, 0);
}

void box_generator::move_to(double seconds) {
    update_positions(seconds, first_moving_id_);
}

void box_generator::update_positions(double seconds, std::uint32_t first) {
    for (auto& [phases, rates, positions] : axes_) {
        planar::compute_linear_positions(seconds, std::span(phases).subspan(first), std::span(rates).subspan(first),
                                         std::span(positions).subspan(first));
    }
}

}  // namespace quadscope::scenes::boxes
