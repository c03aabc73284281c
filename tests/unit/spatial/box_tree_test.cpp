#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <quadscope/box_tree.hpp>
#include <support/moving_boxes.hpp>
#include <support/scan.hpp>

namespace quadscope {
namespace box_tree_test {

using namespace support;
using ids = std::vector<std::uint32_t>;

template <class T, class Area>
ids query_sorted_ids(const box_index<T>& tree, const Area& area) {
    ids found;
    tree.query(area, found);
    return sort_ids(found);
}

template <class T>
std::vector<id_pair> find_sorted_pairs(box_tree<T>& tree) {
    std::vector<id_pair> found;
    EXPECT_TRUE(tree.pairs(found));
    std::sort(found.begin(), found.end());
    return found;
}

/// Sorted. `Index` chooses the overload: a const one has no cache.
template <class Index>
std::vector<id_pair> collect_visited_pairs(Index& index) {
    std::vector<id_pair> found;
    EXPECT_TRUE(index.visit_pairs([&](std::span<const id_pair> batch) {
        EXPECT_FALSE(batch.empty());
        found.insert(found.end(), batch.begin(), batch.end());
    }));
    std::ranges::sort(found);
    return found;
}

/// Applies the same random operations to a box_tree and to a vector, and compares their query results.
template <class T>
class model_checker {
public:
    model_checker(std::uint32_t seed, const box_options<T>& options) : random_(seed), tree_(options) {}

    void run_round() {
        // The operation count varies, so that both the full and the incremental pair search are exercised.
        const std::uint32_t operation_count = std::array{0U, 1U, 3U, 10U, 25U, 300U}[random_.below(6)];
        const double insert_probability = items_.size() > 350 ? 0.05 : 0.5;
        for (std::uint32_t operation = 0; operation < operation_count; ++operation)
            apply_random_operation(insert_probability);
        if (random_.below(80) == 0) {
            tree_.clear();
            for (const auto& removed : items_) EXPECT_FALSE(tree_.contains(removed.handle));
            items_.clear();
        }
        tree_.validate();
        ASSERT_EQ(tree_.size(), items_.size());
        check_area(to_double(make_random_box()));
        check_area(box<double>{-1e308, 3 + 1e-12, 1e308, 3 + 2e-12});
        check_area(circle<double>{{random_.uniform(-2, 10), random_.uniform(-2, 10)}, random_.uniform(0, 6)});
        check_nearest();
        check_ray();
        if (random_.below(4) != 0) check_pairs();
    }

private:
    struct item {
        box<T> bounds;
        std::uint32_t id;
        box_handle handle;
    };

    box<T> make_random_box() {
        const auto make_box = [&](double x, double y, double width, double height) {
            return box<T>{static_cast<T>(x), static_cast<T>(y), static_cast<T>(x + width), static_cast<T>(y + height)};
        };
        const double x = random_.uniform(0, 8), y = random_.uniform(0, 8), size = random_.log_uniform(0.01, 1);
        constexpr T max_value = std::numeric_limits<T>::max();
        switch (random_.below(40)) {
            case 0:
                return {-max_value, -max_value, max_value, max_value};
            case 1:
                return {max_value, max_value, max_value, max_value};
            case 2:
                return make_box(x * 1e6, -y * 1e9, size * 1e5, size);
            case 3:
                return make_box(x - 4, y - 4, 9, 7);
            case 4:
            case 5:
                return make_box(x, 4, size, 0);
            case 6:
            case 7:
                return make_box(3, 3, 0, 0);
            case 8:
            case 9:
                return make_box(3, 3, 2, 2);
            case 10:
            case 11:
                return make_box(4 - size / 2, y, size, size);
            case 12:
            case 13:
                return make_box(std::floor(x), std::floor(y), 1, 1);
            case 14:
            case 15:
                return make_box(x + 8, y - 8, size, size);
            default:
                return make_box(x, y, size, size / 2);
        }
    }

    void apply_random_operation(double insert_probability) {
        if (items_.empty() || random_.uniform() < insert_probability) {
            const auto bounds = make_random_box();
            items_.push_back({bounds, ++last_id_, tree_.insert(bounds, last_id_)});
            return;
        }
        item& selected = items_[random_.below(items_.size())];
        if (random_.below(3) == 0) {
            tree_.remove(selected.handle);
            EXPECT_THROW(tree_.update(selected.handle, selected.bounds), std::invalid_argument);
            selected = items_.back();
            items_.pop_back();
            return;
        }
        const auto offset = static_cast<T>(random_.uniform(-0.1, 0.1));
        const auto [x0, y0, x1, y1] = selected.bounds;
        selected.bounds = random_.below(3) == 0 ? make_random_box() : box<T>{x0 + offset, y0, x1 + offset, y1};
        tree_.update(selected.handle, selected.bounds);
    }

    template <class Area>
    void check_area(const Area& area) const {
        ids expected;
        for (const auto& other : items_) {
            if (touches(area, other.bounds)) expected.push_back(other.id);
        }
        EXPECT_EQ(query_sorted_ids(tree_, area), sort_ids(expected));
        EXPECT_EQ(tree_.measure(area).found, expected.size());
    }

    void check_nearest() {
        const point<double> target{random_.uniform(-4, 12), random_.uniform(-4, 12)};
        const double max_distance = random_.uniform(0, 8);
        std::vector<neighbor> expected, found;
        for (const auto& other : items_) {
            const double squared = squared_distance(target, other.bounds);
            if (squared <= max_distance * max_distance) expected.push_back({other.id, squared});
        }
        std::ranges::sort(expected, {}, [](const neighbor& n) { return std::pair(n.squared_distance, n.id); });
        expected.resize(std::min<std::size_t>(expected.size(), 30));
        tree_.nearest(target, 30, found, max_distance);
        EXPECT_EQ(found, expected);
    }

    /// The oracle is ray_cast on a tree with one box. casts_rays checks the intersection test itself.
    void check_ray() {
        const ray<double> query_ray{{random_.uniform(-4, 12), std::floor(random_.uniform(0, 8))},
                                    {random_.uniform(-1, 1), random_.below(2) * random_.uniform(-1, 1)},
                                    random_.uniform(0, 30)};
        const auto filter = [](std::uint32_t id) { return id % 8 == 0; };
        std::optional<ray_hit> expected;
        for (const auto& other : items_) {
            if (!filter(other.id)) continue;
            box_tree<T> single_box_tree;
            single_box_tree.insert(other.bounds, other.id);
            const auto hit = single_box_tree.ray_cast(query_ray);
            if (hit && (!expected || std::pair(hit->t, hit->id) < std::pair(expected->t, expected->id))) expected = hit;
        }
        EXPECT_EQ(tree_.ray_cast(query_ray, filter), expected);
    }

    void check_pairs() {
        std::vector<id_pair> expected;
        for (const auto& first : items_) {
            for (const auto& second : items_) {
                if (first.id < second.id && touches(first.bounds, second.bounds))
                    expected.emplace_back(first.id, second.id);
            }
        }
        std::sort(expected.begin(), expected.end());
        if (!expected.empty() && random_.below(8) == 0) {
            std::vector<id_pair> existing_pairs{{7, 7}};
            EXPECT_FALSE(tree_.pairs(existing_pairs, random_.below(16 * expected.size())));
            EXPECT_EQ(existing_pairs.size(), 1);
        }
        if (!expected.empty() && random_.below(8) == 0) {
            int call_count = 0;
            EXPECT_FALSE(tree_.visit_pairs([&](std::span<const id_pair> /*batch*/) { return ++call_count == 0; }));
            EXPECT_EQ(call_count, 1);
        }
        EXPECT_TRUE((random_.below(2) == 0 ? find_sorted_pairs(tree_) : collect_visited_pairs(tree_)) == expected);
        EXPECT_TRUE(collect_visited_pairs(std::as_const(tree_)) == expected);
    }

    random_source random_;
    box_tree<T> tree_;
    std::vector<item> items_;
    std::uint32_t last_id_ = 0;
};

template <class T>
void run_model_checks() {
    constexpr box<T> world{0, 0, 8, 8};
    std::uint32_t seed = 0;
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        for (const auto& options :
             std::vector<box_options<T>>{{}, {world, 1, 64}, {world, 4, 8}, {world, 4, 0}, {{}, 2, 5}}) {
            model_checker<T> checker(++seed, options);
            for (int round = 0; round < 40 && !testing::Test::HasFailure(); ++round) {
                SCOPED_TRACE(testing::Message() << hwy::TargetName(target) << ", seed " << seed << ", round " << round);
                checker.run_round();
            }
        }
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST(box_tree, matches_a_linear_scan_with_float_coordinates) {
    run_model_checks<float>();
}

TEST(box_tree, matches_a_linear_scan_with_double_coordinates) {
    run_model_checks<double>();
}

TEST(box_tree, incremental_pairs_match_those_of_a_new_tree) {
    for (const double moving_fraction : {0.1, 1.0}) {
        moving_boxes scene(3000, moving_fraction, 0.01);
        const auto insert_all = [&](box_tree<float>& target) {
            std::vector<box_handle> handles(scene.boxes.size());
            for (std::uint32_t id = 0; id < handles.size(); ++id) handles[id] = target.insert(scene.boxes[id], id);
            return handles;
        };
        box_tree<float> tree, scan_tree({.world = box<float>{0, 0, 1, 1}, .max_depth = 0});
        const auto handles = insert_all(tree);
        std::vector<id_pair> last_frame_pairs;
        for (int frame = 0; frame < 40; ++frame) {
            scene.step();
            for (const auto id : scene.moving_ids) tree.update(handles[id], scene.boxes[id]);
            last_frame_pairs.clear();
            tree.pairs(last_frame_pairs);
        }
        insert_all(scan_tree);
        std::sort(last_frame_pairs.begin(), last_frame_pairs.end());
        EXPECT_TRUE(last_frame_pairs == find_sorted_pairs(scan_tree));
        EXPECT_EQ(scan_tree.counters().pair_tests, 3000 * 2999 / 2);
        EXPECT_LT(tree.counters().pair_tests / 40, scan_tree.counters().pair_tests / 10);
    }
}

/// Updates the boxes with every `stride`th id, and returns the tree's memory after checking its pairs against a scan.
std::size_t measure_memory_after_updates(const std::vector<box<float>>& boxes, std::uint32_t stride) {
    std::vector<id_pair> expected;
    box_tree<float> tree({.world = box<float>{0, 0, 1000, 1000}});
    std::vector<box_handle> handles;
    for (std::uint32_t id = 0; id < boxes.size(); ++id) {
        handles.push_back(tree.insert(boxes[id], id));
        for (auto other = id + 1; other < boxes.size(); ++other) {
            if (touches(boxes[id], boxes[other])) expected.emplace_back(id, other);
        }
    }
    for (int frame = 0; frame < 3; ++frame) {
        EXPECT_TRUE(find_sorted_pairs(tree) == expected) << "frame " << frame;
        for (std::uint32_t id = 0; id < boxes.size(); id += stride) tree.update(handles[id], boxes[id]);
    }
    return tree.memory_bytes();
}

TEST(box_tree, needs_linear_memory_when_all_boxes_overlap) {
    const std::vector<box<float>> boxes(1000, {1, 1, 2, 2});
    EXPECT_LT(measure_memory_after_updates(boxes, 1000), 600 * boxes.size());
}

TEST(box_tree, needs_linear_memory_when_long_boxes_cross_every_cell) {
    // Each horizontal line is a candidate of every cell in its row, but touches no box.
    std::vector<box<float>> boxes;
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 2000; ++column) {
            const float x = 0.5F * static_cast<float>(column), y = 0.25F * static_cast<float>(row);
            boxes.push_back({x, y, x, y});
        }
    }
    for (int line = 0; line < 4000; ++line) {
        const float y = 1 + 1e-4F * static_cast<float>(line);
        boxes.push_back({0, y, 1000, y});
    }
    EXPECT_LT(measure_memory_after_updates(boxes, 7), 600 * boxes.size());
}

TEST(box_tree, searches_all_boxes_within_the_same_budget_if_their_pairs_overflow_the_cache) {
    constexpr std::uint32_t box_count = 600;
    constexpr std::uint64_t pair_count = box_count * (box_count - 1) / 2, work = 17 * pair_count;
    box_tree<float> tree;
    std::vector<id_pair> found;
    for (std::uint32_t id = 0; id < box_count; ++id) tree.insert({1, 1, 2, 2}, id);
    // An aborted search leaves no pair count, so the next one tries to fill the cache.
    EXPECT_FALSE(tree.pairs(found, 0));
    EXPECT_TRUE(tree.pairs(found, work));
    EXPECT_EQ(found.size(), pair_count);
    EXPECT_FALSE(tree.pairs(found, work - 1));
    EXPECT_FALSE(tree.snapshot()->visit_pairs([](std::span<const id_pair> /*batch*/) {}, work - 1));
}

const box_options<float> small_world{box<float>{0, 0, 8, 8}, 1};

TEST(box_tree, finds_a_box_of_zero_height) {
    box_tree<float> tree(small_world);
    tree.insert({1, 4, 3, 4}, 9);
    EXPECT_EQ(query_sorted_ids(tree, box<float>{2, 0, 2, 8}), ids{9});
}

TEST(box_tree, reports_equal_boxes_once_each) {
    box_tree<float> tree(small_world);
    for (std::uint32_t id = 0; id < 12; ++id) tree.insert({3, 3, 5, 5}, id);
    EXPECT_EQ(query_sorted_ids(tree, box<float>{0, 0, 8, 8}).size(), 12);
    EXPECT_EQ(find_sorted_pairs(tree).size(), 66);
    EXPECT_LE(tree.shape().depth, 3);
}

TEST(box_tree, update_removes_the_old_bounds_and_a_stale_handle_is_rejected) {
    box_tree<float> tree(small_world);
    const auto handle = tree.insert({1, 1, 2, 2}, 1);
    tree.update(handle, {700, 700, 701, 701});
    EXPECT_EQ(query_sorted_ids(tree, box<float>{0, 0, 8, 8}), ids{});
    tree.remove(handle);
    EXPECT_EQ(tree.size(), 0);
    EXPECT_THROW(tree.remove(handle), std::invalid_argument);
    tree.insert({1, 1, 2, 2}, 2);
    EXPECT_THROW(tree.remove(handle), std::invalid_argument) << "its slot is in use again";
    EXPECT_THROW(tree.remove({}), std::invalid_argument);
}

TEST(box_tree, rejects_an_invalid_box_and_changes_nothing) {
    box_tree<float> tree;
    const auto handle = tree.insert({1, 1, 2, 2}, 1);
    for (const auto& invalid_box :
         std::vector<box<float>>{{NAN, 0, 1, 1}, {0, 0, 1, NAN}, {0, 0, INFINITY, 1}, {2, 0, 1, 1}}) {
        EXPECT_THROW(tree.insert(invalid_box, 2), std::invalid_argument);
        EXPECT_THROW(tree.update(handle, invalid_box), std::invalid_argument);
    }
    EXPECT_EQ(query_sorted_ids(tree, box<float>{2, 2, 9, 9}), ids{1});
}

TEST(box_tree, shrinks_to_one_node_and_releases_memory) {
    const moving_boxes scene(100'000, 0, 0);
    box_tree<float> tree({.capacity = 1});
    std::vector<box_handle> handles(scene.boxes.size());
    for (std::uint32_t id = 0; id < handles.size(); ++id) handles[id] = tree.insert(scene.boxes[id], id);
    const auto full_memory_bytes = tree.memory_bytes();
    for (std::size_t id = 1000; id < handles.size(); ++id) tree.remove(handles[id]);
    tree.validate();
    EXPECT_LT(tree.memory_bytes(), full_memory_bytes / 2);
    for (std::size_t id = 0; id < 1000; ++id) tree.remove(handles[id]);
    EXPECT_EQ(tree.shape().nodes, 1);
    EXPECT_LT(tree.memory_bytes(), full_memory_bytes / 1000);
}

TEST(box_tree, changes_no_structure_for_a_move_within_a_node) {
    box_tree<float> tree(small_world);
    const auto handle = tree.insert({1, 1, 2, 2}, 1);
    tree.insert({5, 5, 6, 6}, 2);
    tree.update(handle, {2, 2, 3, 3});
    EXPECT_EQ(tree.counters().relocated, 0);
    tree.update(handle, {5, 1, 6, 2});
    EXPECT_EQ(tree.counters().relocated, 1);
    EXPECT_EQ(tree.counters().splits, 1);
}

TEST(box_tree, refits_the_world_when_boxes_move_outside_it) {
    const moving_boxes scene(2000, 0, 0);
    box_tree<float> tree({.capacity = 24});
    std::vector<box_handle> handles(scene.boxes.size());
    for (std::uint32_t id = 0; id < handles.size(); ++id) handles[id] = tree.insert(scene.boxes[id], id);
    for (std::uint32_t id = 0; id < handles.size(); ++id) {
        const auto [x0, y0, x1, y1] = scene.boxes[id];
        tree.update(handles[id], {x0 + 1e5F, y0, x1 + 1e5F, y1});
    }
    EXPECT_LT(tree.measure(box<float>{1e5F + 200, 200, 1e5F + 210, 210}).checked, 150);
}

TEST(box_tree, excludes_outliers_from_the_world_only_if_they_are_few) {
    const moving_boxes scene(5000, 0, 0);
    for (const std::uint32_t outliers : {100, 2000}) {
        box_tree<float> tree({.capacity = 8});
        const auto make_outlier_box = [](std::uint32_t id) {
            const float x = 1e9F + 1e6F * static_cast<float>(id);
            return box<float>{x, 2e9F, x, 2e9F};
        };
        for (std::uint32_t id = 0; id < outliers; ++id) tree.insert(make_outlier_box(id), id);
        for (const auto& bounds : scene.boxes) tree.insert(bounds, outliers);
        tree.validate();
        EXPECT_EQ(query_sorted_ids(tree, make_outlier_box(7)), ids{7});
        if (outliers == 100) {
            const auto children = tree.children(tree.root());
            for (const auto& child : children)
                EXPECT_GT(child.size(), 500) << "the root must split the non-outlier boxes";
        } else {
            EXPECT_LT(tree.measure(make_outlier_box(7)).checked, 50);
        }
    }
}

TEST(box_tree, casts_rays) {
    box_tree<float> tree;
    tree.insert({2, 0, 3, 2}, 1);
    tree.insert({6, 1, 7, 1}, 2);
    EXPECT_EQ(tree.ray_cast(ray<float>{{0, 1}, {2, 0}}), (ray_hit{1, 1}));
    EXPECT_EQ(tree.ray_cast(ray<float>{{9, 1}, {-1, 0}}), (ray_hit{2, 2})) << "along a box of zero height";
    EXPECT_EQ(tree.ray_cast(ray<float>{{0, 0}, {1, 1}}), (ray_hit{1, 2})) << "through a corner";
    EXPECT_EQ(tree.ray_cast(ray<float>{{2.5, 1}, {0, 0}}), (ray_hit{1, 0})) << "from inside";
    EXPECT_EQ(tree.ray_cast(ray<float>{{0, 1}, {1, 0}, 1.5}), std::nullopt);
    EXPECT_EQ(tree.ray_cast(ray<float>{{0, 1}, {-1, 0}}), std::nullopt);
    EXPECT_THROW((void)tree.ray_cast(ray<float>{{0, NAN}, {1, 0}}), std::invalid_argument);
}

TEST(box_tree, lets_readers_query_snapshots_beside_a_writer) {
    moving_boxes scene(500, 1, 0);
    box_tree<float> tree;
    std::vector<box_handle> handles(scene.boxes.size());
    for (std::uint32_t id = 0; id < handles.size(); ++id) handles[id] = tree.insert(scene.boxes[id], id);
    std::mutex mutex;
    auto published = tree.snapshot();
    std::atomic<int> read_count = 0;
    const auto get_latest_snapshot = [&] {
        const std::scoped_lock lock(mutex);
        return published;
    };
    const auto run_reader = [&] {
        for (; read_count < 400; ++read_count) {
            const auto snapshot = get_latest_snapshot();
            constexpr box<float> area{50, 50, 90, 90};
            ids expected;
            snapshot->for_each([&](const box<float>& bounds, std::uint32_t id) {
                if (touches(area, bounds)) expected.push_back(id);
            });
            std::ranges::sort(expected);
            EXPECT_EQ(query_sorted_ids(*snapshot, area), expected);
        }
    };
    const std::jthread first(run_reader), second(run_reader);
    while (read_count < 400) {
        scene.step();
        for (const auto id : scene.moving_ids) tree.update(handles[id], scene.boxes[id]);
        auto next = tree.snapshot();
        const std::scoped_lock lock(mutex);
        published.swap(next);
    }
}

}  // namespace box_tree_test
}  // namespace quadscope
