#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <quadscope/point_tree.hpp>

namespace quadscope::bench {

std::vector<points> make_frames(support::point_sampler& source, std::size_t count) {
    std::vector<points> frames(std::max<std::size_t>(200'000 / count, 1));
    for (points& frame : frames) frame = source.sample_points<float>(count);
    return frames;
}

workload::workload(support::distribution kind, std::size_t count) {
    support::point_sampler source(kind, 1);
    frames = make_frames(source, count);

    for (std::size_t second = 0; second < 100'000'000 / std::max<std::size_t>(count, 10'000); ++second) {
        const auto t = static_cast<float>(second);
        const point<float> center{0.5F + 0.34F * std::cos(0.31F * t), 0.5F + 0.36F * std::sin(0.43F * t)};
        large_boxes.push_back({center.x - 0.13F, center.y - 0.1F, center.x + 0.13F, center.y + 0.1F});
    }

    point_tree<float> tree;
    tree.build(frames.back().xs, frames.back().ys);
    const points query_points = source.sample_points<float>(10'000);
    for (std::uint32_t i = 0; i < query_points.size(); ++i) {
        const point<float> target = query_points[i];
        std::vector<neighbor> neighbors;
        tree.nearest(target, neighbor_count, neighbors);
        const auto half_side = static_cast<float>(std::sqrt(neighbors.back().squared_distance));
        targets.push_back(target);
        small_boxes.push_back({target.x - half_side, target.y - half_side, target.x + half_side, target.y + half_side});
    }
}

std::uint32_t compute_hit_digest(std::size_t query, const id_list& ids) {
    std::uint32_t digest = 0;
    for (const std::uint32_t id : ids) digest += (id + 1) * (id + 1 + static_cast<std::uint32_t>(query));
    return digest;
}

double compute_neighbor_digest(const points& input_points, point<float> target, const id_list& ids) {
    double digest = 0;
    for (const std::uint32_t id : ids) digest += std::log(squared_distance(target, input_points[id]) + 1e-20);
    return digest;
}

bool digests_agree(task compared, double a, double b) {
    return compared == nearest ? std::abs(a - b) < 1e-4 : a == b;
}

result merge_best_results(const result& a, const result& b) {
    result best = a;
    for (const task current_task : {build, large_box, small_box, nearest}) {
        best.seconds[current_task] = std::min(a.seconds[current_task], b.seconds[current_task]);
        if (!digests_agree(current_task, a.digests[current_task], b.digests[current_task])) {
            best.digests[current_task] = std::numeric_limits<double>::quiet_NaN();
        }
    }
    return best;
}

}  // namespace quadscope::bench
