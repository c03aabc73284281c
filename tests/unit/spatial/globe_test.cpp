#include <algorithm>
#include <limits>
#include <numbers>

#include <gtest/gtest.h>

#include <quadscope/globe.hpp>
#include <support/point_sets.hpp>

namespace quadscope {
namespace globe_test {

/// A third of the coordinates are on or next to a pole or the antimeridian.
point<double> sample_position(support::random_source& random) {
    const auto sample_coordinate = [&](double limit) {
        if (random.below(3) != 0) return random.uniform(-limit, limit);
        return (limit - (random.below(3) == 0 ? 0 : random.log_uniform(1e-13, 1))) * (random.below(2) == 0 ? 1 : -1);
    };
    return {sample_coordinate(180), sample_coordinate(90)};
}

TEST(globe_geometry, distances_are_arcs_of_the_sphere) {
    constexpr double degree_length = std::numbers::pi * globe::earth_radius / 180;
    EXPECT_NEAR(globe::compute_distance({0, 0}, point<double>{0, 90}), 90 * degree_length, 1e-6);
    EXPECT_NEAR(globe::compute_distance({179, 0}, point<double>{-179, 0}), 2 * degree_length, 1e-6);
    EXPECT_NEAR(globe::compute_distance({0, 89}, point<double>{180, 89}), 2 * degree_length, 1e-6);
    EXPECT_NEAR(globe::compute_distance({160, 0}, box<double>{170, -10, -170, 10}), 10 * degree_length, 1e-6);
    EXPECT_EQ(globe::compute_distance({-175, 5}, box<double>{170, -10, -170, 10}), 0);
    EXPECT_EQ(globe::compute_distance({10, 90}, point<double>{-70, 90}), 0);
    EXPECT_EQ(globe::normalize_point({370, 95}), (point<double>{10, 90}));
}

TEST(globe_geometry, bounds_hold_despite_rounding) {
    support::random_source random(1);
    for (int i = 0; i < 50'000; ++i) {
        const point<double> center = sample_position(random), corner = sample_position(random);
        const double step = random.log_uniform(1e-14, 100);
        const point<double> other = i % 2 == 0 ? sample_position(random)
                                               : globe::normalize_point({center.x + step * random.uniform(-1, 1),
                                                                         center.y + step * random.uniform(-1, 1)});
        const double distance = globe::compute_distance(center, other);
        const auto bounds =
            hull<double>({other.x, other.y, other.x, other.y}, {corner.x, corner.y, corner.x, corner.y});
        ASSERT_LE(globe::compute_lower_bound(center, bounds), distance);
        ASSERT_GE(globe::compute_upper_bound(center, bounds), distance);
        const auto contains_other = [&](const box<double>& b) { return contains(b, other); };
        ASSERT_EQ(std::ranges::count_if(globe::compute_bounding_boxes(center, distance), contains_other), 1) << i;
    }
    EXPECT_EQ(globe::compute_bounding_boxes({5, 5}, std::numeric_limits<double>::infinity()).boxes[0], globe::world);
}

}  // namespace globe_test
}  // namespace quadscope
