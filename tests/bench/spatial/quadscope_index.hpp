#pragma once

#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include <quadscope/point_index.hpp>

#include "timed_index.hpp"

namespace quadscope::bench {

/// Gives a point_tree or point_grid the interface that query_loop and run_workload require.
template <class T, class Index>
struct quadscope_adapter {
    explicit quadscope_adapter(const point_options<T>& options) : index(options) {}

    void build(const support::point_set<T>& input_points) { index.build(input_points.xs, input_points.ys); }
    template <class Area>
    void query(const Area& area, id_list& ids) const {
        index.query(area, ids);
    }
    template <class Filter>
    void nearest(point<T> target, std::size_t k, Filter filter, id_list& ids) const {
        if constexpr (std::is_same_v<Filter, accept_all>) {
            index.nearest(target, k, ids);
        } else {
            index.nearest(target, k, ids, std::numeric_limits<double>::infinity(), filter);
        }
    }

    Index index;
};

template <class T, class Index>
class quadscope_index : public query_loop<T, quadscope_adapter<T, Index>> {
    using loop = query_loop<T, quadscope_adapter<T, Index>>;

public:
    using loop::loop;

    [[nodiscard]] bool supports(const operation& /*timed*/) const override { return true; }

    void run(const matrix_job<T>& job) override {
        if (job.timed.kind == operation_kind::pairs) {
            this->build(job.points);
            get_index().find_pairs_within(job.queries.pair_radius, pairs_, job.thread_count);
            if (job.digest != nullptr) job.add_to_digest(pairs_);
        } else if (job.timed.style == call_style::batch) {
            job.timed.kind == operation_kind::nearest ? run_nearest_batch(job) : run_area_batch(job);
        } else if (job.timed.style == call_style::visit) {
            const auto append_id = [&](std::uint32_t id) { this->ids_.push_back(id); };
            this->run_areas(job, [&](const auto& area) { get_index().visit(area, append_id); });
        } else if (job.timed.style == call_style::count && job.digest == nullptr) {  // A digest needs the ids.
            this->run_areas(job, [&](const auto& area) { hit_count_ += get_index().count(area); });
        } else {
            loop::run(job);
        }
    }

private:
    [[nodiscard]] const Index& get_index() const { return this->adapter_.index; }

    template <class Value>
    static std::span<const Value> get_slice(const matrix_job<T>& job, const std::vector<Value>& values) {
        return std::span(values).subspan(job.begin, job.end - job.begin);
    }

    void run_nearest_batch(const matrix_job<T>& job) {
        const auto& targets = job.queries.targets;
        get_index().find_nearest_batch(get_slice(job, targets.xs), get_slice(job, targets.ys), job.timed.k, neighbors_,
                                       job.thread_count);
        if (job.digest == nullptr) return;
        const std::size_t k = neighbors_.size() / (job.end - job.begin);
        for (std::size_t i = 0; i < neighbors_.size(); ++i) job.add_to_digest(job.begin + i / k, neighbors_[i].id);
    }

    void run_area_batch(const matrix_job<T>& job) {
        if (job.timed.kind == operation_kind::box) {
            get_index().query_batch(get_slice(job, job.queries.boxes), offsets_, batch_ids_, job.thread_count);
        } else {
            get_index().query_batch(get_slice(job, job.queries.circles), offsets_, batch_ids_, job.thread_count);
        }
        if (job.digest == nullptr) return;
        for (const std::uint32_t id : batch_ids_) job.add_to_digest(0, id);
    }

    std::vector<neighbor> neighbors_;
    std::vector<std::size_t> offsets_;
    id_list batch_ids_;
    std::vector<id_pair> pairs_;
    std::size_t hit_count_ = 0;
};

}  // namespace quadscope::bench
