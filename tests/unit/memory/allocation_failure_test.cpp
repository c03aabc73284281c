#include <gtest/gtest.h>

#include <algorithm>

#include "allocation_tracker.hpp"
#include "scenes/points/point_generator.hpp"
#include "scenes/registry.hpp"

namespace allocation_failure_test {

using namespace quadscope;
using namespace scenes::points;

/// Returns whether the allocation with index `failure_index` was reached and made `operation` throw.
template <class Operation>
bool run_with_failure(std::size_t failure_index, Operation operation) {
    allocation_tracker::schedule_failure(static_cast<std::int64_t>(failure_index));
    bool has_thrown = false;
    try {
        operation();
    } catch (const std::bad_alloc&) {
        has_thrown = true;
    }
    allocation_tracker::cancel_failure();
    return has_thrown;
}

TEST(point_generator, generates_the_same_points_after_a_failure_of_any_allocation_in_resize) {
    const point_generator_options old_spec{100, distribution::swarms, 1}, new_spec{1000, distribution::swarms, 2};
    for (const auto& final_spec : {old_spec, new_spec}) {
        point_generator expected(1);
        expected.resize(final_spec);
        expected.move_to(3);
        std::size_t failure_index = 0;
        for (;; ++failure_index) {
            SCOPED_TRACE(failure_index);
            point_generator actual(1);
            actual.resize(old_spec);
            if (!run_with_failure(failure_index, [&] { actual.resize(new_spec); })) break;
            actual.resize(final_spec);
            ASSERT_EQ(actual.get_xs().size(), final_spec.count);
            actual.move_to(3);
            EXPECT_TRUE(std::ranges::equal(actual.get_xs(), expected.get_xs()));
            EXPECT_TRUE(std::ranges::equal(actual.get_ys(), expected.get_ys()));
        }
        EXPECT_GE(failure_index, 10) << "each column allocates";
    }
}

auto get_sorted_pairs(const scenes::scene_state& state) {
    auto pairs = state.get_queryable()->list_pairs(std::numeric_limits<std::size_t>::max()).pairs;
    std::ranges::sort(pairs);
    return pairs;
}

TEST(boxes_scene, computes_the_same_boxes_after_a_failure_of_any_allocation_in_compute) {
    const auto& descriptor = scenes::find_scene("boxes");
    const auto get_params = [&](int count) {
        return descriptor.parameters.apply_changes(descriptor.parameters.get_defaults(), {{"count", count}}, {});
    };
    const auto old_params = get_params(200);
    const auto start_scene = [&] {
        auto started = descriptor.make({});
        started->configure(old_params);
        started->compute();
        started->advance(100);
        return started;
    };
    const auto expected = start_scene()->compute();
    // The failure hits a tick of the same tree, or the start of a new one.
    for (const auto& params : {old_params, get_params(50)}) {
        std::size_t failure_index = 0;
        for (;; ++failure_index) {
            SCOPED_TRACE(failure_index);
            const auto target = start_scene();
            target->configure(params);
            if (!run_with_failure(failure_index, [&] { target->compute(); })) break;
            target->configure(old_params);
            const auto actual = target->compute();
            ASSERT_EQ(actual->summary.item_count, expected->summary.item_count);
            EXPECT_EQ(actual->get_statistics()["pairs"], expected->get_statistics()["pairs"]);
            EXPECT_EQ(get_sorted_pairs(*actual), get_sorted_pairs(*expected));
        }
        EXPECT_GE(failure_index, 5);
    }
}

}  // namespace allocation_failure_test
