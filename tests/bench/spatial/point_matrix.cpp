// Times each operation of the point indexes beside the peers, for each type, data set, size, query and cache state.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <quadscope/point_grid.hpp>
#include <quadscope/point_tree.hpp>

#include "benchmarks.hpp"
#include "matrix_inputs.hpp"
#include "quadscope_index.hpp"

namespace quadscope::bench {
namespace {

using value_list = std::vector<std::string>;

std::vector<operation> list_operations() {
    using enum call_style;
    std::vector<operation> operations{{"build", operation_kind::build, 15}};
    for (const auto& [name, kind] :
         {std::pair<std::string, operation_kind>{"box", operation_kind::box}, {"circle", operation_kind::circle}}) {
        operations.push_back({"small-" + name, kind, 2, list, 10});
        operations.push_back({"large-" + name, kind, 2});
        operations.push_back({"count-" + name, kind, 2, count});
        operations.push_back({"visit-" + name, kind, 2, visit, 10});
        operations.push_back({"batch-" + name, kind, 5, batch, 10});
    }
    for (const std::size_t k : {1, 10, 100, 1000}) {
        operations.push_back({"nearest-" + std::to_string(k), operation_kind::nearest, 2, list, k});
        operations.push_back({"filtered-" + std::to_string(k), operation_kind::nearest, 2, list, k, true});
        if (k <= 10) operations.push_back({"batch-nearest-" + std::to_string(k), operation_kind::nearest, 5, batch, k});
    }
    operations.push_back({"pairs", operation_kind::pairs, 1.5, batch, 12});
    return operations;
}

/// Selects cells by the values of their dimensions. A dimension of which no value is named is not restricted.
class cell_selection {
public:
    explicit cell_selection(const std::string& filter) {
        for (const auto value : std::views::split(filter, ',')) named_values_.emplace(value.begin(), value.end());
        unknown_values_ = named_values_;
    }

    /// The last `optional_count` values are selected only by name.
    value_list select_values(const value_list& dimension, std::ptrdiff_t optional_count = 0) {
        value_list selected;
        for (const std::string& value : dimension) {
            known_values_ += " " + value;
            unknown_values_.erase(value);
            if (named_values_.contains(value)) selected.push_back(value);
        }
        return selected.empty() ? value_list(dimension.begin(), dimension.end() - optional_count) : selected;
    }

    void reject_unknown_values() const {
        if (unknown_values_.empty()) return;
        throw std::invalid_argument("--cells must list values of" + known_values_ + ", got " +
                                    *unknown_values_.begin());
    }

private:
    std::set<std::string> named_values_, unknown_values_;
    std::string known_values_;
};

std::string join_values(const std::string& first, const std::string& second) {
    return first + ", " + second;
}

/// Replaces the contents of all cache levels.
void evict_caches() {
    static std::vector<std::uint64_t> memory((std::size_t{96} << 20U) / sizeof(std::uint64_t));
    for (std::size_t i = 0; i < memory.size(); i += 8) ++memory[i];
    asm volatile("" : : "r"(memory.data()) : "memory");
}

class matrix_runner {
public:
    matrix_runner(report& out, const benchmark_options& options) : out_(out) {
        cell_selection selection(options.cell_filter);
        value_list names, all_data{"uniform", "clusters"};
        for (const operation& timed : operations_) names.push_back(timed.name);
        names = selection.select_values(names);
        std::erase_if(operations_, [&](const operation& timed) { return !std::ranges::contains(names, timed.name); });
        if (!options.data_path.empty()) {
            file_points_ = read_point_file(options.data_path);
            all_data.emplace_back("real");
        }
        types_ = selection.select_values({"float", "double"});
        data_ = selection.select_values(all_data);
        counts_ = selection.select_values({"1000", "10000", "100000", "1000000", "10000000"}, 1);
        locations_ = selection.select_values({"on", "off"});
        caches_ = selection.select_values({"warm", "cold"});
        selection.reject_unknown_values();
    }

    template <class T>
    void time_type(const std::string& type, const index_list<T>& peers) {
        if (!std::ranges::contains(types_, type)) return;
        for (const std::string& data : data_) {
            const auto kind = data == "uniform" ? support::distribution::uniform : support::distribution::clusters;
            if (data == "real") {
                time_data_set(matrix_inputs<T>(file_points_), type, data, peers);
                continue;
            }
            for (const std::string& count : counts_)
                time_data_set(matrix_inputs<T>(kind, std::stoul(count)), type, data, peers);
        }
    }

    void print_worst_cells() const {
        report::print_table_header({"Operation", "Worst lead", "Cell", "Peer", "Target"});
        for (const operation& timed : operations_) {
            const auto found = worst_cells_.find(timed.name);
            if (found == worst_cells_.end()) continue;
            const auto& [lead, target, description, peer] = found->second;
            report::print_row(
                {timed.name, format_number(lead) + "x", description, peer, out_.check_speedup(lead, target)});
        }
    }

private:
    /// The indexes of a cell are in this order, and the peers follow.
    enum index_position : std::uint8_t { tree_position, grid_position, first_peer_position };

    struct worst_cell {
        double lead, target;
        std::string description, peer;
    };

    template <class T>
    void time_data_set(matrix_inputs<T> inputs, const std::string& type, const std::string& data,
                       const index_list<T>& peers) {
        quadscope_index<T, point_tree<T>> tree("point_tree", point_options<T>{});
        quadscope_index<T, point_grid<T>> grid("point_grid", point_options<T>{.capacity = 16});
        const std::string data_set = join_values(type, format_with_commas(inputs.get_points().size()) + " " + data);
        std::set<timed_index<T>*> built_indexes;
        for (const operation& timed : operations_) {
            std::vector<timed_index<T>*> indexes{&tree, &grid};
            for (const auto& peer : peers) {
                if (peer->supports(timed)) indexes.push_back(peer.get());
            }
            for (timed_index<T>* index : indexes) {
                if (built_indexes.insert(index).second) index->build(inputs.get_points());
            }
            const bool has_queries = timed.kind != operation_kind::build && timed.kind != operation_kind::pairs;
            for (const std::string& location : has_queries ? locations_ : value_list{"on"}) {
                if (location == "off" && data == "uniform") continue;
                const query_set<T> queries = inputs.make_queries(
                    timed, location == "on", has_queries ? choose_query_count(timed, inputs.get_points().size()) : 1);
                const matrix_job<T> job{timed, inputs.get_points(), queries, 0, queries.targets.size()};
                const std::string description = has_queries ? join_values(data_set, location) : data_set;
                if (timed.kind != operation_kind::build) compare_digests(indexes, job, description);
                for (const std::string& cache : caches_) {
                    if (cache == "cold" && timed.style == call_style::batch) continue;
                    time_cell(indexes, job, inputs, cache == "cold", join_values(description, cache), data);
                }
            }
        }
    }

    static std::size_t choose_query_count(const operation& timed, std::size_t point_count) {
        if (timed.style == call_style::batch) return std::clamp<std::size_t>(point_count, 10'000, 1'000'000);
        if (timed.k == 0) return std::clamp<std::size_t>(20'000'000 / point_count, 20, 2000);
        return timed.k > 10 ? 100'000 / timed.k : 10'000;
    }

    template <class T>
    void compare_digests(const std::vector<timed_index<T>*>& indexes, matrix_job<T> job,
                         const std::string& description) {
        job.end = std::max<std::size_t>(std::min<std::size_t>(job.end / 5, 2000), 1);
        std::vector<double> digests(indexes.size());
        for (std::size_t i = 0; i < indexes.size(); ++i) {
            job.digest = &digests[i];
            indexes[i]->run(job);
            const double tolerance = i < first_peer_position ? 0 : 2e-3 * digests[tree_position];
            out_.require(std::abs(digests[i] - digests[tree_position]) <= tolerance,
                         indexes[i]->name + " disagrees on " + job.timed.name + ", " + description);
        }
    }

    /// Returns the seconds for one query, or for one point of a build or pair search. A cold run times the first build
    /// or the first few queries after evict_caches.
    template <class T>
    static double time_run(timed_index<T>& index, matrix_job<T> job, const matrix_inputs<T>& inputs, bool is_cold) {
        constexpr std::size_t cold_query_count = 100;
        if (is_cold) {
            evict_caches();
            job.end = std::min(job.end, cold_query_count);
        }
        const auto time_once = [](auto work) { return time_runs(work, 0, 1).front(); };
        if (job.timed.kind == operation_kind::build) {
            const auto frames = std::span(inputs.frames).last(is_cold ? 1 : inputs.frames.size());
            const auto build_frames = [&] {
                for (const auto& frame : frames) index.build(frame);
            };
            return time_once(build_frames) / static_cast<double>(frames.size() * job.points.size());
        }
        return time_once([&] { index.run(job); }) /
               static_cast<double>(job.timed.kind == operation_kind::pairs ? job.points.size() : job.end);
    }

    template <class T>
    void time_cell(const std::vector<timed_index<T>*>& indexes, const matrix_job<T>& job,
                   const matrix_inputs<T>& inputs, bool is_cold, const std::string& description,
                   const std::string& data) {
        constexpr double infinity = std::numeric_limits<double>::infinity();
        const bool is_batch = job.timed.style == call_style::batch;
        std::vector<double> seconds(indexes.size(), infinity);
        double two_thread_seconds = is_batch ? infinity : 0;
        // The rounds are interleaved, so that a period of background load cannot affect all runs of one index.
        for (int round = 0; round < 3; ++round) {
            for (std::size_t i = 0; i < indexes.size(); ++i) {
                const bool is_peer = i >= first_peer_position;
                // A peer that is far behind another cannot be the best one.
                if (is_peer && round > 0 &&
                    seconds[i] > 2 * std::ranges::min(seconds | std::views::drop(first_peer_position)))
                    continue;
                matrix_job<T> run = job;
                if (is_peer) run.end = std::min<std::size_t>(run.end, 30'000);
                // A short run is repeated, since the other indexes have evicted part of this one from the cache.
                const auto time_one_run = [&] {
                    seconds[i] = std::min(seconds[i], time_run(*indexes[i], run, inputs, is_cold));
                };
                time_runs(time_one_run, is_cold ? 0 : 0.01, 1);
                if (!is_batch || i != tree_position) continue;
                run.thread_count = 2;
                two_thread_seconds = std::min(two_thread_seconds, time_run(*indexes[i], run, inputs, is_cold));
            }
        }
        const std::size_t best =
            std::min_element(seconds.begin() + first_peer_position, seconds.end()) - seconds.begin();
        const double lead = seconds[best] / seconds[tree_position];
        report::print_row({job.timed.name, description, format_number(seconds[tree_position] * 1e9),
                           format_number(two_thread_seconds * 1e9), format_number(seconds[grid_position] * 1e9),
                           indexes[best]->name, format_number(seconds[best] * 1e9), format_number(lead) + "x"});

        const bool is_pairs = job.timed.kind == operation_kind::pairs;
        if (job.points.size() < (is_batch && !is_pairs ? 1'000'000 : 10'000) || job.points.size() > 1'000'000) return;
        const worst_cell current{lead, is_pairs && data != "uniform" ? 2 : job.timed.target, description,
                                 indexes[best]->name};
        worst_cell& worst = worst_cells_.try_emplace(job.timed.name, current).first->second;
        if (current.lead / current.target < worst.lead / worst.target) worst = current;
    }

    report& out_;
    std::vector<operation> operations_ = list_operations();
    value_list types_, data_, counts_, locations_, caches_;
    support::point_set<double> file_points_;
    std::map<std::string, worst_cell> worst_cells_;  ///< By operation name.
};

}  // namespace

void time_point_matrix(report& out, const benchmark_options& options, const peer_lists& peers) {
    matrix_runner runner(out, options);
    report::print_section("The point matrix",
                          "Times are in ns for one query, or for one point of a build or pair search. The lead is that "
                          "of point_tree on one thread.\nThe targets apply from 10,000 to a million points, and for "
                          "batches of queries at a million.");
    report::print_table_header(
        {"Operation", "Cell", "point_tree", "On two threads", "point_grid", "Best peer", "Its time", "Lead"});
    runner.time_type("float", peers.for_float);
    runner.time_type("double", peers.for_double);
    runner.print_worst_cells();
    std::printf("\n");
}

}  // namespace quadscope::bench
