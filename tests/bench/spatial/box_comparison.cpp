#include <algorithm>
#include <array>

#include "benchmarks.hpp"
#include "broad_phase.hpp"
#include "timing.hpp"

namespace quadscope::bench {
namespace {

using support::moving_boxes;

class quadscope_broad_phase final : public broad_phase {
public:
    void insert_each(const moving_boxes& scene) override {
        handles_.resize(scene.boxes.size());
        for (std::uint32_t id = 0; id < handles_.size(); ++id) handles_[id] = tree_.insert(scene.boxes[id], id);
    }

    void remove_each(const moving_boxes& /*scene*/) override {
        for (const auto handle : handles_) tree_.remove(handle);
    }

    void run_frame(const moving_boxes& scene, std::vector<id_pair>& pairs) override {
        for (const auto id : scene.moving_ids) tree_.update(handles_[id], scene.boxes[id]);
        tree_.pairs(pairs);
    }

    std::size_t update_and_query_each(const moving_boxes& scene) override {
        std::size_t hits = 0;
        std::vector<std::uint32_t> ids;
        for (const auto id : scene.moving_ids) {
            tree_.update(handles_[id], scene.boxes[id]);
            ids.clear();
            tree_.query(scene.boxes[id], ids);
            hits += ids.size();
        }
        return hits;
    }

private:
    box_tree<float> tree_;
    std::vector<box_handle> handles_;
};

using seconds_by_index = std::array<double, 3>;

std::unique_ptr<broad_phase> make_broad_phase(std::size_t index) {
    if (index == 0) return std::make_unique<quadscope_broad_phase>();
    return index == 1 ? make_boost_broad_phase() : make_box2d_broad_phase();
}

template <class Work>
double measure_seconds(Work work) {
    return time_runs(work, 0, 1).front();
}

void print_comparison_row(report& out, const std::string& label, const seconds_by_index& seconds, double unit,
                          double target) {
    const double speedup = std::min(seconds[1], seconds[2]) / seconds[0];
    report::print_row({label, format_number(seconds[0] * unit), format_number(seconds[1] * unit),
                       format_number(seconds[2] * unit), format_number(speedup) + "x",
                       out.check_speedup(speedup, target)});
}

/// Box2D's cost varies between frames, so each result is the minimum of several means over `frames` frames. The indexes
/// are interleaved, so that background load affects all of them.
seconds_by_index time_frames(report& out, const moving_boxes& start) {
    constexpr int frames = 10;
    const int rounds = start.boxes.size() > 10'000 ? 4 : 30;
    seconds_by_index best{1e9, 1e9, 1e9};
    std::array scenes{start, start, start};
    const std::array phases{make_broad_phase(0), make_broad_phase(1), make_broad_phase(2)};
    for (const auto& phase : phases) phase->insert_each(start);
    std::array<std::vector<id_pair>, 3> pairs;
    for (int round = -1; round < rounds; ++round) {
        for (std::size_t index = 0; index < best.size(); ++index) {
            double total = 0;
            for (int frame = 0; frame < frames; ++frame) {
                scenes[index].step();
                pairs[index].clear();
                total += measure_seconds([&] { phases[index]->run_frame(scenes[index], pairs[index]); });
            }
            if (round >= 0) best[index] = std::min(best[index], total / frames);
        }
    }
    for (auto& found : pairs) std::sort(found.begin(), found.end());
    out.require(!pairs[0].empty() && pairs[1] == pairs[0] && pairs[2] == pairs[0], "the indexes disagree on the pairs");
    return best;
}

void compare_single_operations(report& out, std::uint32_t count) {
    seconds_by_index inserts{}, queries{}, removals{};
    std::array<std::size_t, 3> hits{};
    for (std::size_t index = 0; index < hits.size(); ++index) {
        moving_boxes scene(count, 1, 0);
        const auto phase = make_broad_phase(index);
        inserts[index] = measure_seconds([&] { phase->insert_each(scene); });
        constexpr int steps = 5;
        for (int step = 0; step < steps; ++step) {
            scene.step();
            queries[index] += measure_seconds([&] { hits[index] += phase->update_and_query_each(scene); }) / steps;
        }
        removals[index] = measure_seconds([&] { phase->remove_each(scene); });
        out.require(hits[index] == hits[0], "the indexes disagree on the hits");
    }
    print_comparison_row(out, format_with_commas(count) + ": insert", inserts, 1e9 / count, 1);
    print_comparison_row(out, format_with_commas(count) + ": update, then query", queries, 1e9 / count, 1);
    print_comparison_row(out, format_with_commas(count) + ": remove", removals, 1e9 / count, 1);
}

void compare_with_scan(report& out, std::uint32_t count) {
    const moving_boxes scene(count, 0, 0);
    box_tree<float> tree;
    for (std::uint32_t id = 0; id < count; ++id) tree.insert(scene.boxes[id], id);
    const box<float> area{20, 20, scene.side - 20, scene.side - 20};
    std::vector<std::uint32_t> found, scanned;
    const double tree_seconds = measure_min_seconds([&] {
        found.clear();
        tree.query(area, found);
    });
    const double scan_seconds = measure_min_seconds([&] {
        scanned.clear();
        for (std::uint32_t id = 0; id < count; ++id) {
            if (touches(area, scene.boxes[id])) scanned.push_back(id);
        }
    });
    std::sort(found.begin(), found.end());
    out.require(found == scanned, "the tree and the scan disagree");
    report::print_row({format_with_commas(count), format_number(tree_seconds * 1e6), format_number(scan_seconds * 1e6),
                       format_number(scan_seconds / tree_seconds) + "x",
                       out.check_speedup(scan_seconds / tree_seconds, 1)});
}

}  // namespace

void compare_box_trees(report& out) {
    constexpr std::array counts{10'000U, 100'000U};
    report::print_section("Moving boxes", "One frame updates the boxes that moved and lists all pairs, on one thread.");
    report::print_table_header({"Frame, ms", "box_tree", "Boost R-tree", "Box2D", "Lead", "Target"});
    for (const auto count : counts) {
        const auto name = format_with_commas(count);
        print_comparison_row(out, name + ": all move", time_frames(out, {count, 1, 0}), 1e3, 12);
        print_comparison_row(out, name + ": all move, 1 % large", time_frames(out, {count, 1, 0.01}), 1e3, 12);
        print_comparison_row(out, name + ": a tenth moves", time_frames(out, {count, 0.1, 0}), 1e3, 8);
    }
    report::print_table_header({"One operation, ns", "box_tree", "Boost R-tree", "Box2D", "Lead", "Target"});
    for (const auto count : counts) compare_single_operations(out, count);
    report::print_table_header({"A query of nearly the whole world, µs", "box_tree", "Scan", "Lead", "Target"});
    for (const auto count : counts) compare_with_scan(out, count);
}

}  // namespace quadscope::bench
