#include "box_workload.hpp"

#include <cmath>
#include <format>
#include <fstream>
#include <numbers>
#include <sstream>
#include <stdexcept>

#include <support/moving_boxes.hpp>

namespace quadscope::bench {
namespace {

point<double> make_random_vector(support::random_source& random, double length) {
    const double angle = random.uniform(0, 2 * std::numbers::pi);
    return {length * std::cos(angle), length * std::sin(angle)};
}

point<float> to_float_point(double x, double y) {
    return {static_cast<float>(x), static_cast<float>(y)};
}

}  // namespace

std::vector<box<float>> make_uniform_boxes(std::uint32_t count) {
    return support::moving_boxes(count, 0, 0).boxes;
}

std::vector<box<float>> make_clustered_boxes(std::uint32_t count) {
    constexpr std::uint32_t cluster_count = 300;
    support::random_source random(count);
    const double side = 10 * std::sqrt(count);
    std::vector<circle<double>> clusters(cluster_count);
    for (auto& cluster : clusters)
        cluster = {{random.uniform(0, side), random.uniform(0, side)}, side * random.log_uniform(0.0005, 0.03)};

    std::vector<box<float>> boxes = make_uniform_boxes(count);
    for (box<float>& bounds : boxes) {
        if (random.uniform() < 0.05) continue;
        const auto [center, sigma] = clusters[random.below(cluster_count)];
        const auto [x, y] = random.gaussian(center, sigma);
        const double half_side = sigma * random.uniform(1, 2) / std::sqrt(1.0 + 1.0 * count / cluster_count);
        const auto low = to_float_point(x - half_side, y - half_side);
        const auto high = to_float_point(x + half_side, y + half_side);
        bounds = {low.x, low.y, high.x, high.y};
    }
    return boxes;
}

std::vector<box<float>> read_boxes(const std::string& path) {
    std::ifstream file(path);
    std::vector<box<float>> boxes;
    for (std::string line; std::getline(file, line);) {
        box<float>& bounds = boxes.emplace_back();
        char comma = 0;
        if (!(std::istringstream(line) >> bounds.x0 >> comma >> bounds.y0 >> comma >> bounds.x1 >> comma >> bounds.y1))
            throw std::invalid_argument(std::format("{}:{}: expected x0,y0,x1,y1, got {}", path, boxes.size(), line));
    }
    if (boxes.empty()) throw std::invalid_argument("--file must be a readable file with at least one box, got " + path);
    return boxes;
}

std::vector<box_query> make_box_queries(std::span<const box<float>> boxes, float size, bool is_on_data) {
    box<float> extent = boxes.front();
    for (const box<float>& bounds : boxes) extent = hull(extent, bounds);
    support::random_source random(1);
    std::vector<box_query> queries(std::size_t{1} << 16U);
    for (box_query& query : queries) {
        const box<float>& sample = boxes[random.below(boxes.size())];
        const double side = std::max(2 * half_side_of(sample), 1e-6F * half_side_of(extent));
        const auto [x, y] = center_of(is_on_data ? sample : extent);
        const double width = is_on_data ? 4 * side : 1.5 * (extent.x1 - extent.x0);
        const double height = is_on_data ? 4 * side : 1.5 * (extent.y1 - extent.y0);
        const auto translation = make_random_vector(random, size * side);
        query = {to_float_point(x + width * random.uniform(-0.5, 0.5), y + height * random.uniform(-0.5, 0.5)),
                 static_cast<float>(size * side / 2), to_float_point(translation.x, translation.y)};
    }
    return queries;
}

}  // namespace quadscope::bench
