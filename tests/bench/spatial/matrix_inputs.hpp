// The points and queries of the benchmark matrix.
#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <quadscope/point_tree.hpp>

#include "timed_index.hpp"

namespace quadscope::bench {

/// Reads one point from each line: two numbers separated by a comma or by spaces. The first line may be a header.
inline support::point_set<double> read_point_file(const std::string& path) {
    std::ifstream file(path);
    if (!file) throw std::invalid_argument("--data must be a readable file, got " + path);
    support::point_set<double> file_points;
    std::string line;
    for (std::size_t line_number = 1; std::getline(file, line); ++line_number) {
        std::ranges::replace(line, ',', ' ');
        if (point<double> p{}; std::istringstream(line) >> p.x >> p.y) {
            file_points.add(p);
        } else if (line_number > 1 && !line.empty()) {
            throw std::invalid_argument(path + ":" + std::to_string(line_number) + " must start with two numbers");
        }
    }
    if (file_points.size() < 100)
        throw std::invalid_argument("--data must have at least 100 points, got " + std::to_string(file_points.size()));
    return file_points;
}

/// One data set, and queries in random order.
template <class T>
class matrix_inputs {
public:
    matrix_inputs(support::distribution kind, std::size_t count) : sampler_(std::in_place, kind, 1) {
        // Building the same small set again and again would let the processor learn its branches.
        frames.resize(std::max<std::size_t>(200'000 / count, 1));
        for (auto& frame : frames) frame = sampler_->sample_points<T>(count);
        tree_.build(get_points().xs, get_points().ys);
    }

    explicit matrix_inputs(const support::point_set<double>& file_points) : frames(1) {
        for (std::uint32_t id = 0; id < file_points.size(); ++id) frames[0].add(file_points[id]);
        tree_.build(get_points().xs, get_points().ys);
    }

    [[nodiscard]] const support::point_set<T>& get_points() const { return frames.back(); }

    /// A query that is off the data is uniform over the points' bounding box, and as large as one on the data.
    query_set<T> make_queries(const operation& timed, bool is_on_data, std::size_t count) {
        query_set<T> queries;
        if (timed.kind == operation_kind::pairs) queries.pair_radius = find_pair_radius(timed.k);
        const auto [x0, x1] = std::ranges::minmax(get_points().xs);
        const auto [y0, y1] = std::ranges::minmax(get_points().ys);
        for (std::size_t i = 0; i < count; ++i) {
            const point<double> on_data = sample_on_data();
            queries.targets.add(is_on_data ? on_data : point<double>{random_.uniform(x0, x1), random_.uniform(y0, y1)});
            if (timed.kind != operation_kind::box && timed.kind != operation_kind::circle) continue;
            const auto [x, y] = queries.targets[i];
            const T half_width = timed.k == 0 ? T(0.13) * (x1 - x0) : find_enclosing_radius(on_data, timed.k);
            const T half_height = timed.k == 0 ? T(0.1) * (y1 - y0) : half_width;
            queries.boxes.push_back({x - half_width, y - half_height, x + half_width, y + half_height});
            queries.circles.push_back({{x, y}, half_width});
        }
        return queries;
    }

    std::vector<support::point_set<T>> frames;  ///< Each is built; queries go to the last.

private:
    point<double> sample_on_data() {
        return sampler_ ? sampler_->sample_point() : to_double(get_points()[random_.below(get_points().size())]);
    }

    /// The radius lies between two points, so that rounding rarely changes a peer's result.
    T find_enclosing_radius(point<double> center, std::size_t k) {
        neighbors_.clear();
        tree_.nearest(center, k + 1, neighbors_);
        return static_cast<T>(
            std::sqrt(std::midpoint(neighbors_[k - 1].squared_distance, neighbors_[k].squared_distance)));
    }

    /// Returns the radius within which a point has `k` others on average, by bisection on a sample.
    [[nodiscard]] double find_pair_radius(std::size_t k) const {
        constexpr std::size_t sample_count = 2000;
        double low = 0, high = 2 * half_side_of(tree_.extent());
        for (int step = 0; step < 30; ++step) {
            const double radius = std::midpoint(low, high);
            std::size_t found = 0;
            for (std::size_t i = 0; i < sample_count && found <= k * sample_count; ++i)
                found +=
                    tree_.count(circle<double>{to_double(get_points()[i * tree_.size() / sample_count]), radius}) - 1;
            (found > k * sample_count ? high : low) = radius;
        }
        return high;
    }

    std::optional<support::point_sampler> sampler_;
    support::random_source random_{2};
    point_tree<T> tree_;
    std::vector<neighbor> neighbors_;
};

}  // namespace quadscope::bench
