#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <support/point_sets.hpp>

#include "timing.hpp"

namespace quadscope::bench {

using points = support::point_set<float>;
using id_list = std::vector<std::uint32_t>;

inline constexpr std::size_t neighbor_count = 10;

/// The filter of an unfiltered nearest query.
struct accept_all {
    bool operator()(std::uint32_t /*id*/) const { return true; }
};

/// Different samples of one distribution, about 200,000 points in all but at least one sample.
/// Building the same small set again and again would let the processor learn its branches.
std::vector<points> make_frames(support::point_sampler& source, std::size_t count);

struct workload {
    workload(support::distribution kind, std::size_t count);

    std::vector<points> frames;           ///< Each is built; queries go to the last.
    std::vector<box<float>> large_boxes;  ///< 0.26 x 0.2, on the query path of the `points` scene.
    std::vector<point<float>> targets;    ///< Sampled from the points' distribution.
    std::vector<box<float>> small_boxes;  ///< A square around each target's ten nearest points.
};

enum task : std::uint8_t { build, large_box, small_box, nearest, task_count };

struct result {
    std::string name;
    std::array<double, task_count> seconds{};  ///< For one build or one query; 0 where there is no such operation.
    /// For boxes, a hash of each query's ids. For nearest, the sum of the logarithms of the squared distances, since
    /// the baselines round distances and break ties differently.
    std::array<double, task_count> digests{};
};

/// Keeps the better time of each task, and NaN for a digest on which the two differ.
result merge_best_results(const result& a, const result& b);
bool digests_agree(task compared, double a, double b);

/// javascript_baselines.mjs computes the same digests.
std::uint32_t compute_hit_digest(std::size_t query, const id_list& ids);
double compute_neighbor_digest(const points& input_points, point<float> target, const id_list& ids);

/// Times an index with `build(points)`, `query(box, ids)` and `nearest(point, k, filter, ids)`.
template <class Index>
result run_workload(const std::string& name, Index& index, const workload& work) {
    result measured{name};
    measured.seconds[build] = measure_min_seconds([&] {
                                  for (const points& frame : work.frames) index.build(frame);
                              }) /
                              static_cast<double>(work.frames.size());

    id_list ids;
    const auto time_queries = [&](task timed, const auto& queries, auto run_query, auto digest) {
        for (std::size_t i = 0; i < queries.size(); ++i) {
            ids.clear();
            run_query(queries[i]);
            measured.digests[timed] += digest(i);
        }
        measured.seconds[timed] = measure_min_seconds([&] {
                                      for (const auto& query : queries) {
                                          ids.clear();
                                          run_query(query);
                                      }
                                  }) /
                                  static_cast<double>(queries.size());
    };
    const auto run_box_query = [&](const box<float>& area) { index.query(area, ids); };
    const auto digest_box = [&](std::size_t i) { return compute_hit_digest(i, ids); };
    time_queries(large_box, work.large_boxes, run_box_query, digest_box);
    time_queries(small_box, work.small_boxes, run_box_query, digest_box);
    time_queries(
        nearest, work.targets, [&](point<float> target) { index.nearest(target, neighbor_count, accept_all{}, ids); },
        [&](std::size_t i) { return compute_neighbor_digest(work.frames.back(), work.targets[i], ids); });
    return measured;
}

result run_boost(const workload& work);
result run_nanoflann(const workload& work);
std::vector<result> run_javascript(const std::string& script, const workload& work);

}  // namespace quadscope::bench
