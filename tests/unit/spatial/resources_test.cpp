#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <span>

#include <gtest/gtest.h>

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>
#include <support/point_sets.hpp>

namespace quadscope {
namespace resources_test {

using namespace support;

const point_options<float> scene_options{box<float>{0, 0, 1, 1}, 16, 12, 2};

template <class Index>
void expect_memory_proportional_to_point_count() {
    constexpr std::size_t large_count = 200'000, small_count = 260;
    const auto points = make_points<float>(distribution::swarms, 2 * large_count);
    Index index(scene_options);
    const auto build = [&](std::size_t first, std::size_t count) {
        index.build(std::span(points.xs).subspan(first, count), std::span(points.ys).subspan(first, count));
        return index.memory_bytes();
    };
    const std::size_t bytes = build(0, large_count);
    EXPECT_LE(bytes, 28 * large_count);
    for (std::size_t frame = 1; frame <= 4; ++frame) EXPECT_EQ(build(frame * 40'000, large_count + frame * 100), bytes);
    EXPECT_LE(build(0, small_count), 32'768);
}

TEST(point_tree, memory_is_constant_between_frames_and_shrinks_with_the_point_count) {
    expect_memory_proportional_to_point_count<point_tree<float>>();
}

TEST(point_grid, memory_is_constant_between_frames_and_shrinks_with_the_point_count) {
    expect_memory_proportional_to_point_count<point_grid<float>>();
}

#ifdef __linux__
[[noreturn]] void exit_with_threads_started_by_builds() {
    const auto count_threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
    const auto initial_thread_count = count_threads();
    const auto points = make_points<float>(distribution::swarms, 200'000);
    point_tree<float>().build(points.xs, points.ys);
    point_grid<float>().build(points.xs, points.ys);
    std::_Exit(static_cast<int>(count_threads() - initial_thread_count));
}

TEST(point_tree, one_thread_starts_no_worker) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process, in which no other test has started workers.
    EXPECT_EXIT(exit_with_threads_started_by_builds(), testing::ExitedWithCode(0), "");
}
#endif

}  // namespace resources_test
}  // namespace quadscope
