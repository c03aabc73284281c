// Times each function of the library at two sizes, and prints CSV. tests/bench/scaling.js evaluates the results.
#include <malloc.h>

#include <cstdio>
#include <ctime>
#include <functional>

#include <quadscope/box_tree.hpp>
#include <quadscope/height_tree.hpp>
#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>

#include <support/point_sets.hpp>

#include "benchmarks.hpp"

namespace quadscope::bench {
namespace {

using support::random_source;

/// Items in the unit square, but for outliers. tests/bench/scaling/inputs.js has the same ones.
struct point_distribution {
    const char* name;
    /// `fraction` is the item's index divided by the item count. `u` and `v` are uniform random numbers.
    point<double> (*generate_point)(double fraction, double u, double v);
    double dimension = 2;
};

constexpr std::array point_distributions{
    point_distribution{"even", [](double, double u, double v) { return point<double>{u, v}; }},
    point_distribution{"line", [](double, double u, double) { return point<double>{u, 0.3}; }, 1},
    point_distribution{"ring",
                       [](double, double u, double) {
                           const double angle = 2 * std::numbers::pi * u;
                           return point<double>{0.5 + std::cos(angle) / 2, 0.5 + std::sin(angle) / 2};
                       },
                       1},
    point_distribution{
        "duplicates",
        [](double, double u, double v) { return point<double>{std::floor(u * 23) / 23, std::floor(v * 23) / 23}; }},
    point_distribution{"outliers",
                       [](double fraction, double u, double v) {
                           return fraction < 0.001 ? point<double>{(u - 0.5) * 1e9, (v - 0.5) * 1e9}
                                                   : point<double>{u, v};
                       }},
    point_distribution{"sorted", [](double fraction, double, double v) { return point<double>{fraction, v}; }},
};

struct heightmap {
    const char* name;
    double (*height)(double x, double z, double random);  ///< All from 0 to 1.
};

constexpr std::array heightmaps{
    heightmap{"even", [](double x, double z, double) { return 0.5 + std::sin(20 * x) * std::sin(17 * z) / 2; }},
    heightmap{"line", [](double x, double z, double) { return x == z ? 1.0 : 0.0; }},
    heightmap{"ring", [](double x, double z, double) { return std::hypot(x - 0.5, z - 0.5) < 0.4 ? 0.0 : 1.0; }},
    heightmap{"duplicates", [](double, double, double) { return 0.5; }},
    heightmap{"outliers", [](double, double, double random) { return random < 0.001 ? 1.0 : 0.0; }},
    heightmap{"sorted", [](double x, double, double) { return x; }},
};

double get_cpu_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

/// Times the functions of one index on one input. Each `work` returns the size of its result.
struct index_timer {
    const char* name;
    const char* input;
    std::size_t size;
    std::function<std::size_t()> memory_bytes;

    /// `prepare` runs before each `work`, and is not timed.
    void time_call(const char* function, const std::function<std::size_t()>& work,
                   const std::function<void()>& prepare = {}, std::size_t call_count = 1) const {
        double min_seconds = std::numeric_limits<double>::infinity();
        std::size_t result_size = 0;
        const double first_start = get_cpu_seconds();
        for (int run = 0; run < 8 || get_cpu_seconds() - first_start < 0.005; ++run) {
            if (prepare) prepare();
            const double start = get_cpu_seconds();
            result_size = work();
            min_seconds = std::min(min_seconds, get_cpu_seconds() - start);
        }
        std::printf("%s::%s,%s,%zu,%g,%zu,%zu\n", name, function, input, size,
                    min_seconds / static_cast<double>(call_count), memory_bytes(), result_size);
    }

    /// The mean over queries at each of the targets.
    template <class RunQuery>
    void time_per_query(const char* function, const std::vector<point<float>>& targets, RunQuery run_query) const {
        std::vector<std::uint32_t> ids;
        const auto run_all_queries = [&] {
            std::size_t result_size = 0;
            for (const auto target : targets) {
                ids.clear();
                if constexpr (std::is_void_v<decltype(run_query(target, ids))>) {
                    run_query(target, ids);
                    result_size += ids.size();
                } else {
                    result_size += run_query(target, ids);
                }
            }
            return result_size;
        };
        time_call(function, run_all_queries, {}, targets.size());
    }
};

struct generated_items {
    generated_items(const point_distribution& input, std::size_t count)
        : spacing(static_cast<float>(std::pow(count, -1 / input.dimension))) {
        random_source random(1);
        for (std::size_t item = 0; item < count; ++item) {
            const double u = random.uniform(), v = random.uniform();
            points.add(input.generate_point(static_cast<double>(item) / static_cast<double>(count), u, v));
        }
        for (int query = 0; query < 100; ++query) {
            item_targets.push_back(points[random.below(count)]);
            uniform_targets.push_back({static_cast<float>(random.uniform()), static_cast<float>(random.uniform())});
        }
    }

    [[nodiscard]] box<float> make_square(point<float> p, float spacings) const {
        const float half = spacings * spacing / 2;
        return {p.x - half, p.y - half, p.x + half, p.y + half};
    }

    float spacing;  ///< Between neighbors, so that a query of a few spacings finds as many items at any size.
    support::point_set<float> points;
    std::vector<point<float>> item_targets, uniform_targets;
};

template <class Index>
std::size_t count_cells(const Index& index, const cell& current) {
    std::size_t cells = 1;
    if (current.is_leaf) return cells;
    for (const cell& child : index.children(current)) cells += count_cells(index, child);
    return cells;
}

template <class Index>
void time_queries(const index_timer& timer, const Index& index, const generated_items& items) {
    timer.time_per_query("query(box)", items.item_targets,
                         [&](auto p, auto& ids) { index.query(items.make_square(p, 3), ids); });
    timer.time_per_query("query(circle)", items.item_targets,
                         [&](auto p, auto& ids) { index.query(circle<float>{p, 2 * items.spacing}, ids); });
    timer.time_per_query("query(large box)", items.item_targets,
                         [&](auto p, auto& ids) { index.query(items.make_square(p, 0.2F / items.spacing), ids); });
    timer.time_per_query("measure", items.item_targets,
                         [&](auto p, auto&) { return index.measure(items.make_square(p, 3)).found; });
    timer.time_per_query("nearest(10)", items.item_targets, [&](auto p, auto& ids) { index.nearest(p, 10, ids); });
    timer.time_per_query("nearest(200)", items.item_targets, [&](auto p, auto& ids) { index.nearest(p, 200, ids); });
    timer.time_per_query("nearest(10) from afar", items.uniform_targets,
                         [&](auto p, auto& ids) { index.nearest(p, 10, ids); });
    timer.time_call("children", [&] { return count_cells(index, index.root()); });
}

template <class Index>
void time_points(const char* name, const char* input, const generated_items& items) {
    Index index;
    const index_timer timer{name, input, items.points.size(), [&] { return index.memory_bytes(); }};
    timer.time_call("build", [&] {
        index.build(items.points.xs, items.points.ys);
        return index.size();
    });
    time_queries(timer, index, items);
    timer.time_per_query("count", items.item_targets,
                         [&](auto p, auto&) { return index.count(items.make_square(p, 3)); });
    timer.time_per_query("visit", items.item_targets, [&](auto p, auto& ids) {
        index.visit(items.make_square(p, 3), [&](std::uint32_t id) { ids.push_back(id); });
    });
    timer.time_per_query("nearest(filter)", items.item_targets, [&](auto p, auto& ids) {
        index.nearest(p, 10, ids, 1, [](std::uint32_t id) { return id % 2 == 0; });
    });
    if constexpr (std::is_same_v<Index, point_grid<float>>) return;
    Index next;
    const std::array<std::uint32_t, 3> moved{1, 5'000, 50'000};
    timer.time_call("build(3 moved)", [&] {
        next.build(items.points.xs, items.points.ys, index, moved);
        return next.size();
    });
}

void time_boxes(const char* input, const generated_items& items) {
    const std::uint32_t count = items.points.size();
    box_tree<float> tree;
    std::vector<box_handle> handles(count);
    const index_timer timer{"box_tree", input, count, [&] { return tree.memory_bytes(); }};
    const auto insert_all = [&] {
        tree.clear();
        for (std::uint32_t id = 0; id < count; ++id)
            handles[id] = tree.insert(items.make_square(items.points[id], 1), id);
        return tree.size();
    };
    float shift = 0;
    const auto move_boxes = [&](std::uint32_t stride) {
        shift = items.spacing / 10 - shift;
        for (std::uint32_t id = 0; id < count; id += stride) {
            tree.update(handles[id], items.make_square({items.points.xs[id] + shift, items.points.ys[id]}, 1));
        }
        return count / stride;
    };
    std::vector<id_pair> pairs;
    const auto find_pairs = [&] {
        pairs.clear();
        tree.pairs(pairs);
        return pairs.size();
    };
    const auto remove_all = [&] {
        for (const auto handle : handles) tree.remove(handle);
        return count;
    };

    timer.time_call("insert", insert_all, [&] { tree = {}; });
    time_queries(timer, tree, items);
    timer.time_per_query("ray_cast", items.uniform_targets, [&](auto p, auto&) {
        return tree.ray_cast(ray<float>{p, {0.5F - p.y, p.x - 0.5F}}) ? 1U : 0U;
    });
    timer.time_call("for_each", [&] {
        std::size_t odd = 0;
        tree.for_each([&](const box<float>&, std::uint32_t id) { odd += id % 2; });
        return odd;
    });
    box_index<float> copy;
    timer.time_call("snapshot", [&] { return (copy = tree).size(); });
    timer.time_call("update", [&] { return move_boxes(1); });
    timer.time_call("pairs", find_pairs, [&] { move_boxes(1); });
    timer.time_call("pairs(1 % moved)", find_pairs, [&] { move_boxes(100); });
    timer.time_call("remove", remove_all, insert_all);
}

void time_heights(const heightmap& input, std::uint32_t size) {
    const double side = size - 1;
    random_source random(1);
    std::vector<std::uint16_t> samples;
    for (std::uint32_t row = 0; row < size; ++row) {
        for (std::uint32_t col = 0; col < size; ++col) {
            samples.push_back(
                static_cast<std::uint16_t>(65535 * input.height(col / side, row / side, random.uniform())));
        }
    }
    const auto heap_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
    const std::size_t heap_before = heap_bytes();
    const index_timer timer{"height_tree", input.name, samples.size(), [&] { return heap_bytes() - heap_before; }};
    std::optional<height_tree> tree;
    timer.time_call("build", [&] { return tree.emplace(samples, side / 8 / 65535).samples().size(); });

    const camera view_camera{.position = {side / 10, side / 5, side / 10}, .target = {side / 2, 0, side / 2}};
    cull_result culled;
    const auto time_culling = [&](const char* function, auto cull) {
        timer.time_call(function, [&] {
            cull();
            return culled.kept.size();
        });
    };
    time_culling("walk", [&] { tree->walk(culled); });
    time_culling("scan", [&] { tree->scan(frustum(view_camera), culled); });
    time_culling("cull", [&] { tree->cull(frustum(view_camera), culled); });
    std::vector<patch> patches;
    timer.time_call("select_patches", [&] {
        tree->select_patches(view_camera, culled.kept, {}, patches);
        return patches.size();
    });
    std::vector<triangle> triangles;
    timer.time_call("append_triangles", [&] {
        for (const patch& terrain_patch : patches) {
            triangles.clear();
            tree->append_triangles(terrain_patch, triangles);
        }
        return patches.size();
    });
}

}  // namespace

void print_scaling() {
    std::printf("name,input,size,seconds,bytes,answer\n");
    for (const point_distribution& input : point_distributions) {
        for (const std::size_t count : {100'000, 1'000'000}) {
            const generated_items items(input, count);
            time_points<point_tree<float>>("point_tree", input.name, items);
            time_points<point_grid<float>>("point_grid", input.name, items);
            time_boxes(input.name, {input, count / 10});
        }
    }
    for (const heightmap& input : heightmaps) {
        for (const std::uint32_t size : {513, 2049}) time_heights(input, size);
    }
}

}  // namespace quadscope::bench
