// The interface between the benchmark matrix and the indexes that it times.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "workload.hpp"

namespace quadscope::bench {

enum class operation_kind : std::uint8_t { build, box, circle, nearest, pairs };
/// The member that quadscope calls. A peer always lists ids in a loop of single queries.
enum class call_style : std::uint8_t { list, count, visit, batch };

struct operation {
    std::string name;
    operation_kind kind;
    double target;  ///< The minimum lead in the worst cell.
    call_style style = call_style::list;
    /// The k of a nearest query; the number of points that a small area encloses; 0 for a large area.
    std::size_t k = 0;
    bool is_filtered = false;
};

/// Only the members of one operation_kind are filled.
template <class T>
struct query_set {
    std::vector<box<T>> boxes;
    std::vector<circle<T>> circles;
    support::point_set<T> targets;
    double pair_radius = 0;
};

/// The queries from `begin` up to `end`.
template <class T>
struct matrix_job {
    const operation& timed;
    const support::point_set<T>& points;
    const query_set<T>& queries;
    std::size_t begin, end;
    int thread_count = 1;
    /// If not null, receives a sum over the results. Peers compute in T, so their sums agree only approximately.
    double* digest = nullptr;

    void add_to_digest(std::size_t query, std::uint32_t id) const {
        *digest += timed.kind == operation_kind::nearest
                       ? std::sqrt(squared_distance(queries.targets[query], points[id]))
                       : 1 + id % 7;
    }
    void add_to_digest(const std::vector<std::pair<std::uint32_t, std::uint32_t>>& pairs) const {
        for (const auto& [first, second] : pairs) *digest += 1 + first % 7 + second % 3;
    }
};

template <class T>
class timed_index {
public:
    explicit timed_index(std::string index_name) : name(std::move(index_name)) {}
    virtual ~timed_index() = default;

    [[nodiscard]] virtual bool supports(const operation& timed) const { return timed.kind != operation_kind::pairs; }
    virtual void build(const support::point_set<T>& input) = 0;
    /// A job of pairs includes the build. Other jobs query the last build.
    virtual void run(const matrix_job<T>& job) = 0;

    const std::string name;
};

template <class T>
using index_list = std::vector<std::unique_ptr<timed_index<T>>>;

/// Each setting of a peer is one entry.
struct peer_lists {
    index_list<float> for_float;
    index_list<double> for_double;

    template <template <class> class Index, class... Arguments>
    void add(const Arguments&... arguments) {
        for_float.push_back(std::make_unique<Index<float>>(arguments...));
        for_double.push_back(std::make_unique<Index<double>>(arguments...));
    }
};

/// Runs a job as single queries of an Adapter, which has `build(points)`, `query(box, ids)`, `query(circle, ids)` and
/// `nearest(target, k, filter, ids)`.
template <class T, class Adapter>
class query_loop : public timed_index<T> {
public:
    template <class... Arguments>
    explicit query_loop(const std::string& index_name, const Arguments&... arguments)
        : timed_index<T>(index_name), adapter_(arguments...) {}

    void build(const support::point_set<T>& input) override { adapter_.build(input); }

    void run(const matrix_job<T>& job) override {
        const std::size_t k = job.timed.k;
        if (job.timed.kind != operation_kind::nearest) {
            run_areas(job, [&](const auto& area) { adapter_.query(area, ids_); });
        } else if (job.timed.is_filtered) {
            const auto is_even = [](std::uint32_t id) { return id % 2 == 0; };
            run_queries(job, job.queries.targets, [&](point<T> p) { adapter_.nearest(p, k, is_even, ids_); });
        } else {
            run_queries(job, job.queries.targets, [&](point<T> p) { adapter_.nearest(p, k, accept_all{}, ids_); });
        }
    }

protected:
    template <class RunQuery>
    void run_areas(const matrix_job<T>& job, RunQuery run_query) {
        if (job.timed.kind == operation_kind::box) return run_queries(job, job.queries.boxes, run_query);
        run_queries(job, job.queries.circles, run_query);
    }

    Adapter adapter_;
    id_list ids_;

private:
    template <class Queries, class RunQuery>
    void run_queries(const matrix_job<T>& job, const Queries& queries, RunQuery run_query) {
        for (std::size_t i = job.begin; i < job.end; ++i) {
            ids_.clear();
            run_query(queries[i]);
            if (job.digest == nullptr) continue;
            for (const std::uint32_t id : ids_) job.add_to_digest(i, id);
        }
    }
};

void add_boost_peers(peer_lists& peers);
void add_nanoflann_peers(peer_lists& peers);
void add_cell_list_peers(peer_lists& peers);

}  // namespace quadscope::bench
