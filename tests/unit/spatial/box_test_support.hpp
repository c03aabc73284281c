#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <quadscope/box_tree.hpp>
#include <support/point_sets.hpp>

namespace quadscope::box_test_support {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

template <class Test>
void run_on_each_simd_target(const Test& test) {
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
        SCOPED_TRACE(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        test();
    }
    hwy::SetSupportedTargetsForTest(0);
}

/// Returns a box near [0, 16]^2 times `scale`. Many share edges with each other and with the cells, so there are ties.
template <class T>
box<T> make_test_box(support::random_source& random, double scale = 1) {
    double x = random.uniform(0, 16), y = random.uniform(0, 16);
    double width = random.log_uniform(0.001, 1), height = width * random.uniform();
    const std::uint32_t variant = random.below(40);
    if (variant < 8) x = std::floor(x), y = std::floor(y), width = height = variant % 3;
    if (variant >= 8 && variant < 16) x = 5 + x * 1e-4, y = 9 + y * 1e-4, width *= 1e-5, height *= 1e-5;
    if (variant == 16 || variant == 17) x = y = 3, width = height = 0;
    if (variant == 18) x = x * 4 - 24, width = 7;
    return {static_cast<T>(x * scale), static_cast<T>(y * scale), static_cast<T>((x + width) * scale),
            static_cast<T>((y + height) * scale)};
}

inline std::vector<std::uint32_t> make_sequential_ids(std::size_t count, std::uint32_t first = 0) {
    std::vector<std::uint32_t> ids(count);
    std::ranges::iota(ids, first);
    return ids;
}

template <class Item>
std::vector<Item> to_sorted(std::vector<Item> items) {
    std::sort(items.begin(), items.end());
    return items;
}

/// Returns the message of the std::invalid_argument that `call` throws.
template <class Call>
std::string get_error_message(const Call& call) {
    try {
        call();
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
    return "no exception";
}

}  // namespace quadscope::box_test_support
