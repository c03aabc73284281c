#include <cstdlib>
#include <new>

#include "box_test_support.hpp"

namespace quadscope::box_batch_test {

/// The number of over-aligned allocations on this thread that succeed before one throws std::bad_alloc. Negative for no
/// failure.
thread_local int allocations_until_failure = -1;

void* allocate_or_fail(std::size_t size, std::size_t alignment) {
    void* block = nullptr;
    const bool should_fail = allocations_until_failure == 0;
    if (allocations_until_failure >= 0) --allocations_until_failure;
    if (should_fail || posix_memalign(&block, std::max(alignment, alignof(std::max_align_t)), size) != 0)
        throw std::bad_alloc();
    return block;
}

}  // namespace quadscope::box_batch_test

// The box tree's arrays of nodes and chunks are over-aligned, and so use these forms.
void* operator new(std::size_t size, std::align_val_t alignment) {
    return quadscope::box_batch_test::allocate_or_fail(size, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
    std::free(block);
}
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    std::free(block);
}

namespace quadscope::box_batch_test {

using namespace box_test_support;

template <class T>
std::vector<box<T>> make_test_boxes(support::random_source& random, std::size_t count, double scale = 1) {
    std::vector<box<T>> boxes(count);
    for (box<T>& bounds : boxes) bounds = make_test_box<T>(random, scale);
    return boxes;
}

/// Lists each cell's depth, size and sorted ids, and optionally its loose bounds, depth first.
template <class T>
std::vector<double> describe_cells(const box_index<T>& tree, bool includes_bounds) {
    std::vector<double> values;
    for (std::vector<cell> pending{tree.root()}; !pending.empty();) {
        const cell current = pending.back();
        pending.pop_back();
        values.push_back(current.depth);
        values.push_back(current.size());
        const auto [x0, y0, x1, y1] = tree.bounds(current);
        if (includes_bounds) values.insert(values.end(), {x0, y0, x1, y1});
        const std::size_t first_id = values.size();
        tree.for_each_in(current, [&](const box<T>& /*bounds*/, std::uint32_t id) { values.push_back(id); });
        std::ranges::sort(std::span(values).subspan(first_id));
        if (!current.is_leaf) pending.append_range(tree.children(current));
    }
    return values;
}

template <class T>
void expect_batches_to_equal_single_inserts(const box_options<T>& options, double scale) {
    support::random_source random(options.capacity);
    box_tree<T> batch_tree(options), single_tree(options);
    std::vector<box_handle> handles{{}};
    // The sizes select the bulk loader on an empty and on a filled tree, and the path for a small batch.
    for (const std::size_t count : {0, 1, 501, 17, 250}) {
        const auto boxes = make_test_boxes<T>(random, count, scale);
        const auto ids = make_sequential_ids(count, static_cast<std::uint32_t>(batch_tree.size()));
        batch_tree.insert_batch(boxes, ids, handles);
        batch_tree.validate();
        std::vector<box_handle> expected_handles(count);
        for (std::size_t index = 0; index < count; ++index)
            expected_handles[index] = single_tree.insert(boxes[index], ids[index]);
        EXPECT_TRUE(handles == expected_handles);
        EXPECT_TRUE(describe_cells(batch_tree, true) == describe_cells(single_tree, true)) << count;
        EXPECT_EQ(batch_tree.counters().splits, single_tree.counters().splits);
    }
}

template <class T>
void check_all_layouts() {
    constexpr double max_value = std::numeric_limits<T>::max(), min_value = std::numeric_limits<T>::min();
    const auto check = [](box<double> world, std::uint32_t capacity, unsigned max_depth, double scale) {
        SCOPED_TRACE(testing::Message() << "capacity " << capacity << ", scale " << scale);
        const box<T> scaled(world.x0 * scale, world.y0 * scale, world.x1 * scale, world.y1 * scale);
        expect_batches_to_equal_single_inserts<T>({scaled, capacity, max_depth}, scale);
    };
    check({0, 0, 16, 16}, 1, 64, 1);
    check({0.1, 0.7, 13.3, 11.9}, 3, 48, 1);
    check({-1e6, -1e6, 3e6, 2e6}, 4, 48, 1);
    check({5, 9, 5.001, 9.001}, 5, 48, 1);
    check({0, 0, 16, 16}, 2, 0, 1);
    check({0, 0, 16, 16}, 64, 3, 1);
    check({-60, -60, 60, 60}, 6, 48, max_value / 64);
    check({0, 0, 16, 16}, 7, 48, min_value / 16);
}

TEST(box_tree_insert_batch, builds_the_cells_of_single_inserts) {
    run_on_each_simd_target([] {
        check_all_layouts<float>();
        check_all_layouts<double>();
    });
}

TEST(box_tree_insert_batch, fits_the_world_to_all_but_the_outliers) {
    support::random_source random(1);
    auto boxes = make_test_boxes<float>(random, 2000);
    boxes[777] = {1e9F, 1e9F, 1e9F, 1e9F};
    box_tree<float> tree;
    std::vector<box_handle> handles;
    tree.insert_batch(boxes, make_sequential_ids(boxes.size()), handles);
    tree.validate();
    for (const cell& child : tree.children(tree.root())) EXPECT_GT(child.size(), 100);
    EXPECT_EQ(tree.measure(boxes[777]).found, 1);
}

TEST(box_tree_insert_batch, loads_and_copies_arrays_of_several_megabytes) {
    std::vector<box<double>> boxes;
    for (int row = 0; row < 340; ++row) {
        for (int column = 0; column < 340; ++column) boxes.emplace_back(column, row, column + 0.5, row + 0.5);
    }
    box_tree<double> tree;
    std::vector<box_handle> handles;
    tree.insert_batch(boxes, make_sequential_ids(boxes.size()), handles);
    const auto snapshot = tree.snapshot();
    tree = {};
    EXPECT_EQ(snapshot->measure(box<double>{10, 10, 19, 19}).found, 100);
}

TEST(box_tree_insert_batch, rejects_invalid_arguments_and_changes_nothing) {
    run_on_each_simd_target([] {
        box_tree<float> tree;
        std::vector<box_handle> handles{tree.insert({0, 0, 1, 1}, 9)};
        for (const box<float>& invalid : std::vector<box<float>>{
                 {NAN, 0, 1, 1}, {0, 0, 1, NAN}, {0, 0, INFINITY, 1}, {0, -INFINITY, 1, INFINITY}, {2, 0, 1, 1}}) {
            for (const std::size_t index : {0, 18}) {
                std::vector<box<float>> boxes(19, {0, 0, 1, 1});
                boxes[index] = invalid;
                const auto message =
                    get_error_message([&] { tree.insert_batch(boxes, make_sequential_ids(19), handles); });
                EXPECT_TRUE(message.starts_with("boxes[" + std::to_string(index) + "] must be finite")) << message;
            }
        }
        EXPECT_EQ(get_error_message([&] { tree.insert_batch({}, make_sequential_ids(2), handles); }),
                  "boxes and ids must have the same size, got 0 and 2");
        EXPECT_EQ(tree.size(), 1);
        EXPECT_TRUE(handles.size() == 1 && tree.contains(handles[0]));
    });
}

TEST(box_tree_insert_batch, changes_nothing_if_an_allocation_fails) {
    for (const std::size_t count : {90, 400}) {
        support::random_source random(2);
        const auto stored_boxes = make_test_boxes<float>(random, 400), boxes = make_test_boxes<float>(random, count);
        int failure_count = 0;
        for (bool has_failed = true; has_failed; failure_count += has_failed ? 1 : 0) {
            box_tree<float> tree({.capacity = 2});
            std::vector<box_handle> handles;
            tree.insert_batch(stored_boxes, make_sequential_ids(400), handles);
            const auto old_handles = handles;
            const auto old_cells = describe_cells(tree, false);
            allocations_until_failure = failure_count;
            try {
                tree.insert_batch(boxes, make_sequential_ids(count, 400), handles);
            } catch (const std::bad_alloc&) {
                EXPECT_TRUE(handles == old_handles && describe_cells(tree, false) == old_cells);
            }
            has_failed = std::exchange(allocations_until_failure, -1) < 0;
            tree.validate();
            EXPECT_EQ(tree.size(), has_failed ? 400 : 400 + count);
        }
        EXPECT_GE(failure_count, 3);
    }
}

}  // namespace quadscope::box_batch_test
