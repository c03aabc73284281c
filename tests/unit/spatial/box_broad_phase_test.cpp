#include <iterator>

#include "box_test_support.hpp"

namespace quadscope::box_broad_phase_test {

using namespace box_test_support;

/// The documented test of a swept box against one box.
std::optional<surface_hit> scan_hit(const swept_box<double>& shape, const box<double>& target, std::uint32_t id) {
    surface_hit hit{id, -infinity, {0, 0}};
    double exit = std::min(shape.max_t, std::numeric_limits<double>::max());
    const auto clip = [&](double low_gap, double high_gap, double direction, point<double> axis) {
        if (direction == 0) return low_gap <= 0 && high_gap >= 0;
        const double entry = (direction > 0 ? low_gap : high_gap) / direction, sign = direction > 0 ? -1 : 1;
        if (entry > hit.t) hit = {id, entry, {sign * axis.x, sign * axis.y}};
        exit = std::min(exit, (direction > 0 ? high_gap : low_gap) / direction);
        return true;
    };
    if (!clip(target.x0 - shape.bounds.x1, target.x1 - shape.bounds.x0, shape.direction.x, {1, 0}) ||
        !clip(target.y0 - shape.bounds.y1, target.y1 - shape.bounds.y0, shape.direction.y, {0, 1}))
        return std::nullopt;
    if (hit.t < 0) hit = {id, 0, {0, 0}};
    return hit.t <= exit ? std::optional(hit) : std::nullopt;
}

/// Modifies a tree with collision filters at random, and compares each query with a scan.
template <class T>
class filtered_model {
public:
    filtered_model(std::uint32_t seed, const box_options<T>& options, double scale)
        : random_(seed), scale_(scale), tree_(options) {}

    void run_round(int round) {
        if (round % 6 == 0) insert_random_batch();
        // The first rounds leave all filters at their default, which the tree stores differently.
        has_filters_ = round >= 3;
        for (auto count = std::array{0U, 2U, 12U, 150U}[random_.below(4)]; count > 0; --count) modify_at_random();
        tree_.validate();
        const category_mask mask{random_.below(8)};
        const auto is_odd = [](std::uint32_t id) { return id % 2 == 1; };
        const auto is_in_mask = [&](const item& entry) { return (entry.filter.category & mask.bits) != 0; };
        check_queries([](const item& /*entry*/) { return true; });
        check_queries([&](const item& entry) { return is_in_mask(entry) && is_odd(entry.id); }, is_odd, mask);
        check_pair_changes();
    }

private:
    struct item {
        box<T> bounds;
        std::uint32_t id;
        box_handle handle;
        collision_filter filter;
    };

    collision_filter make_random_filter() {
        return has_filters_ ? collision_filter{random_.below(8), random_.below(8)} : collision_filter{};
    }

    void insert_random_batch() {
        std::vector<box<T>> boxes(90);
        for (box<T>& bounds : boxes) bounds = make_test_box<T>(random_, scale_);
        std::vector<box_handle> handles;
        tree_.insert_batch(boxes, make_sequential_ids(boxes.size(), next_id_), handles);
        for (std::size_t index = 0; index < boxes.size(); ++index)
            items_.push_back({boxes[index], next_id_++, handles[index], {}});
    }

    void modify_at_random() {
        item& selected = items_[random_.below(items_.size())];
        EXPECT_EQ(tree_.get_collision_filter(selected.handle), selected.filter);
        const std::uint32_t operation = random_.below(5);
        if (operation == 0) {
            item added{make_test_box<T>(random_, scale_), next_id_++, {}, make_random_filter()};
            added.handle = tree_.insert(added.bounds, added.id, added.filter);
            items_.push_back(added);
        } else if (operation == 1) {
            tree_.remove(std::exchange(selected, items_.back()).handle);
            items_.pop_back();
        } else if (operation == 2) {
            tree_.set_collision_filter(selected.handle, selected.filter = make_random_filter());
        } else {
            const auto [x0, y0, x1, y1] = selected.bounds;
            const auto step = static_cast<T>(random_.uniform(-0.3, 0.3) * scale_);
            selected.bounds = operation == 3 ? make_test_box<T>(random_, scale_) : box<T>{x0 + step, y0, x1 + step, y1};
            tree_.update(selected.handle, selected.bounds);
        }
    }

    template <class Accepts, class... Filters>
    void check_queries(const Accepts& accepts, Filters... filters) {
        std::vector<item> accepted;
        std::ranges::copy_if(items_, std::back_inserter(accepted), accepts);
        const auto check_area = [&](const auto& area) {
            std::vector<std::uint32_t> expected{0}, found{0};
            for (const item& entry : accepted) {
                if (touches(area, entry.bounds)) expected.push_back(entry.id);
            }
            tree_.query(area, found, filters...);
            EXPECT_EQ(to_sorted(found), to_sorted(expected));
        };
        const box<double> probe = make_test_box<double>(random_, scale_);
        const point<double> target{probe.x0, probe.y0};
        const double radius = random_.below(9) * scale_;
        check_area(make_test_box<T>(random_, scale_));
        check_area(box<double>{-infinity, probe.y0, probe.x1, infinity});
        check_area(circle<double>{target, radius});

        std::vector<neighbor> neighbors;
        const std::size_t k = std::array{1, 1, 2, 10, 70, 1000}[random_.below(6)];
        const double max_distance = random_.below(2) == 0 ? radius : infinity;
        tree_.nearest(target, k, neighbors, max_distance, filters...);
        EXPECT_EQ(neighbors, scan_nearest(accepted, {target, max_distance}, k));

        for (const box<double>& start : {probe, box<double>{target.x, target.y, target.x, target.y}}) {
            const swept_box<double> shape{start,
                                          {make_random_component(), make_random_component()},
                                          std::array{infinity, infinity, 0.0, 2.0, -1.0}[random_.below(5)]};
            const auto expected = scan_hits(accepted, shape);
            std::vector<surface_hit> hits;
            tree_.find_all_hits(shape, hits, filters...);
            EXPECT_EQ(hits, expected);
            EXPECT_EQ(tree_.find_first_hit(shape, filters...),
                      expected.empty() ? std::nullopt : std::optional(expected.front()));
        }
    }

    double make_random_component() {
        const double any = random_.uniform(-1, 1) * scale_;
        return std::array{any, any, any, scale_, -scale_, 0.0, -0.0, 1e-320, -1e308, -3e-309}[random_.below(10)];
    }

    static std::vector<neighbor> scan_nearest(const std::vector<item>& items, circle<double> area, std::size_t k) {
        std::vector<neighbor> neighbors;
        for (const item& entry : items) {
            if (touches(area, entry.bounds))
                neighbors.push_back({entry.id, squared_distance(area.center, entry.bounds)});
        }
        std::ranges::sort(neighbors, {}, [](const neighbor& n) { return std::pair(n.squared_distance, n.id); });
        neighbors.resize(std::min(neighbors.size(), k));
        return neighbors;
    }

    static std::vector<surface_hit> scan_hits(const std::vector<item>& items, const swept_box<double>& shape) {
        std::vector<surface_hit> hits;
        for (const item& entry : items) {
            if (const auto hit = scan_hit(shape, to_double(entry.bounds), entry.id)) hits.push_back(*hit);
        }
        std::ranges::sort(hits, {}, [](const surface_hit& hit) { return std::pair(hit.t, hit.id); });
        return hits;
    }

    void check_pair_changes() {
        std::vector<id_pair> pairs, expected_began, expected_ended, began{{1, 1}}, ended{{2, 2}}, snapshot_pairs;
        for (const item& first : items_) {
            for (const item& second : items_) {
                if (first.id < second.id && touches(first.bounds, second.bounds) &&
                    (first.filter.category & second.filter.mask) != 0 &&
                    (second.filter.category & first.filter.mask) != 0)
                    pairs.emplace_back(first.id, second.id);
            }
        }
        pairs = to_sorted(pairs);
        std::ranges::set_difference(pairs, last_pairs_, std::back_inserter(expected_began));
        std::ranges::set_difference(last_pairs_, pairs, std::back_inserter(expected_ended));
        last_pairs_ = pairs;
        if (!pairs.empty() && random_.below(5) == 0) {
            EXPECT_FALSE(tree_.find_pair_changes(began, ended, pairs.size()));
            EXPECT_TRUE(began.size() == 1 && ended.size() == 1);
        }
        EXPECT_TRUE(tree_.find_pair_changes(began, ended));
        EXPECT_EQ(began, expected_began);
        EXPECT_EQ(ended, expected_ended);
        tree_.snapshot()->visit_pairs([&](std::span<const id_pair> batch) { snapshot_pairs.append_range(batch); });
        EXPECT_EQ(to_sorted(snapshot_pairs), pairs);
    }

    support::random_source random_;
    double scale_;
    box_tree<T> tree_;
    std::vector<item> items_;
    std::vector<id_pair> last_pairs_;
    std::uint32_t next_id_ = 1;
    bool has_filters_ = false;
};

template <class T>
void run_filtered_models(double extreme_scale) {
    std::uint32_t seed = 0;
    run_on_each_simd_target([&] {
        for (const auto& [options, scale] :
             std::vector<std::pair<box_options<T>, double>>{{{.capacity = 100}, 1},
                                                            {{box<T>{0, 0, 16, 16}, 2}, 1},
                                                            {{.capacity = 8}, extreme_scale},
                                                            {{.capacity = 8}, 1 / extreme_scale}}) {
            filtered_model<T> model(++seed, options, scale);
            for (int round = 0; round < 18 && !testing::Test::HasFailure(); ++round) {
                SCOPED_TRACE(testing::Message() << "seed " << seed << ", round " << round);
                model.run_round(round);
            }
        }
    });
}

TEST(box_tree_broad_phase, matches_a_linear_scan_with_float_coordinates) {
    run_filtered_models<float>(0x1p120);
}

TEST(box_tree_broad_phase, matches_a_linear_scan_with_double_coordinates) {
    run_filtered_models<double>(0x1p400);
}

TEST(box_tree_broad_phase, returns_the_normal_of_the_edge_that_is_hit) {
    box_tree<float> tree;
    tree.insert({2, 2, 4, 4}, 7);
    EXPECT_EQ(tree.find_first_hit(ray<float>{{0, 3}, {1, 0}}), (surface_hit{7, 2, {-1, 0}}));
    EXPECT_EQ(tree.find_first_hit(ray<float>{{3, 8}, {0, -2}}), (surface_hit{7, 2, {0, 1}}));
    EXPECT_EQ(tree.find_first_hit(ray<float>{{5, 5}, {-1, -1}}), (surface_hit{7, 1, {1, 0}})) << "at a corner";
    EXPECT_EQ(tree.find_first_hit(ray<float>{{3, 3}, {1, 0}}), (surface_hit{7, 0, {0, 0}})) << "from inside";
    EXPECT_EQ(tree.find_first_hit(ray<float>{{3, 2}, {0, 1}}), (surface_hit{7, 0, {0, -1}})) << "from an edge";
    EXPECT_EQ(tree.find_first_hit(swept_box<float>{{-1, 0, 0, 2}, {4, 0}}), (surface_hit{7, 0.5, {-1, 0}}));
    EXPECT_EQ(tree.find_first_hit(swept_box<float>{{-1, 0, 0, 1}, {4, 0}}), std::nullopt);
}

TEST(box_tree_broad_phase, names_the_invalid_value_of_a_cast) {
    const box_tree<float> tree;
    const auto get_cast_error = [&](const swept_box<float>& shape) {
        return get_error_message([&] { (void)tree.find_first_hit(shape); });
    };
    EXPECT_TRUE(get_cast_error({{2, 0, 1, 1}, {1, 0}}).ends_with("x0 <= x1 and y0 <= y1, got (2, 0, 1, 1)"));
    EXPECT_EQ(get_cast_error({{0, 0, 1, 1}, {INFINITY, 0.5}}), "direction must be finite, got (inf, 0.5)");
    EXPECT_EQ(get_cast_error({{0, 0, 1, 1}, {1, 0}, NAN}), "max_t must be a number, got NaN");
}

TEST(box_tree_broad_phase, tests_no_pairs_among_boxes_that_cannot_collide) {
    box_tree<float> tree;
    for (std::uint32_t id = 0; id < 500; ++id) tree.insert({0, 0, 1, 1}, id, {.category = 2, .mask = 1});
    std::vector<id_pair> pairs;
    tree.pairs(pairs);
    EXPECT_TRUE(pairs.empty());
    EXPECT_EQ(tree.counters().pair_tests, 0);
}

TEST(box_tree_broad_phase, ends_all_pairs_when_the_tree_becomes_empty) {
    box_tree<float> tree;
    std::vector<box_handle> handles(2000);
    for (int index = 0; index < 2000; ++index)
        handles[index] = tree.insert(box<float>(index, 0, index + 1, 1), index % 2);
    std::vector<id_pair> began, ended;
    tree.find_pair_changes(began, ended);
    EXPECT_EQ(began, std::vector(1999, id_pair(0, 1)));
    for (const box_handle handle : handles) tree.remove(handle);
    tree.find_pair_changes(began, ended);
    EXPECT_TRUE(began.empty());
    EXPECT_EQ(ended.size(), 1999);
}

}  // namespace quadscope::box_broad_phase_test
