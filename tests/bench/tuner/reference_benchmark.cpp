// Usage: tuner_reference_benchmark ITEMS QUERY_SIZE QUERIES SECONDS INDEX:CAPACITY:DEPTH...
// Times whole frames, each a rebuild and all its queries, and prints each candidate's median CPU time in microseconds.
// It shares no code with the tuner: it has its own queries, and indexes that live on from frame to frame.
// ITEMS holds the doubles x0, y0, x1, y1 of each item. If all are flat, they are points.
#include <algorithm>
#include <chrono>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <memory>
#include <quadscope/box_tree.hpp>
#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>
#include <random>
#include <sstream>

namespace {

using namespace quadscope;
using boxes = std::vector<box<double>>;
using frame_function = std::function<void(const boxes& query_boxes)>;
using clock_type = std::chrono::steady_clock;

boxes items;
std::vector<double> xs, ys;
std::vector<std::uint32_t> hits, candidate_ids;

template <class Index>
frame_function make_point_frame(const point_options<double>& options) {
    return [index = std::make_shared<Index>(options)](const boxes& query_boxes) {
        index->build(xs, ys);
        for (const auto& query_box : query_boxes) {
            hits.clear();
            index->query(query_box, hits);
        }
    };
}

frame_function make_box_tree_frame(const point_options<double>& options) {
    auto world = items.front();
    for (const auto& item : items) world = hull(world, item);
    const box_options<double> settings{world, options.capacity, options.max_depth};
    return [tree = std::make_shared<box_tree<double>>(settings)](const boxes& query_boxes) {
        tree->clear();
        for (std::uint32_t id = 0; id < items.size(); ++id) tree->insert(items[id], id);
        for (const auto& query_box : query_boxes) {
            hits.clear();
            tree->query(query_box, hits);
        }
    };
}

frame_function make_corner_grid_frame(const point_options<double>& options) {
    return [corners = std::make_shared<point_grid<double>>(options)](const boxes& query_boxes) {
        corners->build(xs, ys);
        double width = 0, height = 0;
        for (const auto& item : items) {
            width = std::max(width, item.x1 - item.x0);
            height = std::max(height, item.y1 - item.y0);
        }
        for (const auto& query_box : query_boxes) {
            hits.clear();
            candidate_ids.clear();
            corners->query(box<double>{query_box.x0 - width, query_box.y0 - height, query_box.x1, query_box.y1},
                           candidate_ids);
            std::ranges::copy_if(candidate_ids, std::back_inserter(hits),
                                 [&](auto id) { return touches(query_box, items[id]); });
        }
    };
}

frame_function make_box_scan_frame() {
    return [copy = boxes()](const boxes& query_boxes) mutable {
        copy = items;
        for (const auto& query_box : query_boxes) {
            hits.clear();
            for (std::uint32_t id = 0; id < copy.size(); ++id) {
                if (touches(query_box, copy[id])) hits.push_back(id);
            }
        }
    };
}

frame_function make_frame(std::string candidate) {
    std::ranges::replace(candidate, ':', ' ');
    std::string index;
    point_options<double> options;
    std::istringstream(candidate) >> index >> options.capacity >> options.max_depth;
    if (std::ranges::all_of(items, [](const auto& item) { return item.x0 == item.x1 && item.y0 == item.y1; })) {
        return index == "quadtree" ? make_point_frame<point_tree<double>>(options)
                                   : make_point_frame<point_grid<double>>(options);
    }
    if (index == "scan") return make_box_scan_frame();
    return index == "quadtree" ? make_box_tree_frame(options) : make_corner_grid_frame(options);
}

void read_items(const std::string& path) {
    const auto bytes = std::filesystem::file_size(path);
    items.resize(bytes / sizeof(box<double>));
    std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(items.data()), static_cast<long>(bytes));
    for (const auto& item : items) {
        xs.push_back(item.x0);
        ys.push_back(item.y0);
    }
}

boxes generate_query_boxes(std::size_t count, double side, std::mt19937& random) {
    boxes query_boxes(count);
    for (auto& query_box : query_boxes) {
        const auto& item = items[random() % items.size()];
        const double x = (item.x0 + item.x1) / 2, y = (item.y0 + item.y1) / 2;
        query_box = {x - side / 2, y - side / 2, x + side / 2, y + side / 2};
    }
    return query_boxes;
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    read_items(arguments.at(0));
    const double side = std::stod(arguments.at(1));
    const auto queries = std::stoul(arguments.at(2));
    const std::chrono::duration<double> duration(std::stod(arguments.at(3)));
    std::vector<frame_function> frames;
    std::transform(arguments.begin() + 4, arguments.end(), std::back_inserter(frames), make_frame);

    std::vector<std::vector<double>> times(frames.size());
    std::mt19937 random(2);
    for (const auto end = clock_type::now() + duration; clock_type::now() < end || times[0].size() < 3;) {
        const auto query_boxes = generate_query_boxes(queries, side, random);
        for (std::size_t i = 0; i < frames.size(); ++i) {
            frames[i]({});  // Warms the cache.
            const auto start = std::clock();
            frames[i](query_boxes);
            times[i].push_back(1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
        }
    }
    for (auto& samples : times) {
        std::ranges::sort(samples);
        std::cout << samples[samples.size() / 2] << '\n';
    }
}
