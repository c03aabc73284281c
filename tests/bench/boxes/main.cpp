// Times each operation of box_tree and of its baselines, for each combination of the selected dimensions.
#include <format>
#include <map>
#include <ranges>
#include <stdexcept>

#include "spatial/report.hpp"
#include "spatial/timing.hpp"
#include "timed_index.hpp"

namespace quadscope::bench {
namespace {

using value_list = std::vector<std::string>;
using dimension_map = std::map<std::string, value_list>;

const std::map<std::string, query_spec> query_specs{{"point", {query_type::box, 0, 0}},
                                                    {"small_box", {query_type::box, 2, 0}},
                                                    {"large_box", {query_type::box, 40, 0}},
                                                    {"circle", {query_type::circle, 4, 0}},
                                                    {"nearest_1", {query_type::nearest, 0, 1}},
                                                    {"nearest_10", {query_type::nearest, 0, 10}},
                                                    {"nearest_100", {query_type::nearest, 0, 100}},
                                                    {"nearest_1000", {query_type::nearest, 0, 1000}},
                                                    {"ray", {query_type::ray, 42, 0}}};

const std::map<std::string, filter_type> filter_types{
    {"none", filter_type::none}, {"callback", filter_type::callback}, {"category", filter_type::category}};

/// Each option takes a comma-separated list, which replaces its default.
dimension_map parse_dimensions(std::span<char*> arguments) {
    dimension_map allowed{{"--operation", std::ranges::to<value_list>(std::views::keys(query_specs))},
                          {"--filter", {"none", "callback", "category"}},
                          {"--type", {"float", "double"}},
                          {"--count", {"1000", "10000", "100000", "1000000", "10000000"}},
                          {"--data", {"uniform", "clustered", "none"}},
                          {"--queries", {"on", "off"}},
                          {"--cache", {"warm", "cold"}},
                          {"--file", {}}};
    allowed["--operation"].emplace_back("load");
    dimension_map selected = allowed;
    selected["--count"] = {"10000", "100000", "1000000"};
    for (std::size_t index = 0; index < arguments.size(); index += 2) {
        const std::string name = arguments[index];
        if (!allowed.contains(name))
            throw std::invalid_argument(
                std::format("an option must be one of {}, got {}", std::views::keys(allowed), name));
        if (index + 1 == arguments.size()) throw std::invalid_argument(name + " needs a value");
        selected[name] = std::ranges::to<value_list>(std::views::split(std::string_view(arguments[index + 1]), ','));
        for (const std::string& value : selected[name]) {
            if (name != "--file" && !std::ranges::contains(allowed[name], value))
                throw std::invalid_argument(std::format("{} must be among {}, got {}", name, allowed[name], value));
        }
    }
    return selected;
}

/// Replaces the contents of the processor's caches.
void evict_caches() {
    static std::vector<std::uint64_t> words(std::size_t{8} << 20U);
    for (std::size_t index = 0; index < words.size(); index += 8) ++words[index];
}

/// Compares the indexes on one set of boxes. The first index is quadscope's.
template <class T>
class index_comparison {
public:
    index_comparison(report& out, const dimension_map& selected, std::span<const box<float>> boxes, std::string label)
        : out_(out), selected_(selected), float_boxes_(boxes), label_(std::move(label)) {
        for (const auto& [x0, y0, x1, y1] : boxes) boxes_.emplace_back(x0, y0, x1, y1);
        add_quadscope_index(indexes_);
        add_baselines(indexes_);
        is_loaded_.resize(indexes_.size());
    }

    void compare_operations() {
        const value_list& operations = selected_.at("--operation");
        if (std::ranges::contains(operations, std::string("load"))) {
            for (const std::string& cache : selected_.at("--cache")) compare_loads(cache);
        }
        for (const std::string& filter : selected_.at("--filter")) {
            indexes_.front()->load(boxes_, filter == "category");
            is_loaded_.front() = true;
            for (const auto& [operation, placement] :
                 std::views::cartesian_product(operations, selected_.at("--queries"))) {
                if (operation == "load") continue;
                query_spec spec = query_specs.at(operation);
                spec.filter = filter_types.at(filter);
                compare_queries(spec, make_box_queries(float_boxes_, spec.size, placement == "on"),
                                std::format("{} | {} | {}", operation, filter, placement));
            }
        }
    }

private:
    /// `measure(index)` returns seconds, or 0 if the index lacks the operation. The rounds interleave the indexes, so
    /// that background load affects all of them.
    template <class Measure>
    void print_comparison(const std::string& cell, const std::string& cache, double target, Measure measure) {
        std::vector<double> seconds(indexes_.size(), std::numeric_limits<double>::infinity());
        for (int round = 0; round < 3; ++round) {
            for (std::size_t index = 0; index < indexes_.size(); ++index) {
                if (const double sample = measure(index); sample > 0) seconds[index] = std::min(seconds[index], sample);
            }
        }
        const auto best = std::min_element(seconds.begin() + 1, seconds.end());
        const double speedup = *best / seconds.front();
        report::print_row({label_, cell, cache, format_number(seconds.front() * 1e9),
                           indexes_[best - seconds.begin()]->get_name(), format_number(*best * 1e9),
                           format_number(speedup) + "x", out_.check_speedup(speedup, target)});
    }

    void compare_loads(const std::string& cache) {
        print_comparison("load | - | -", cache, 5, [&](std::size_t index) {
            if (!indexes_[index]->supports_bulk_load()) return 0.0;
            if (cache == "cold") evict_caches();
            is_loaded_[index] = true;
            const auto load = [&] { indexes_[index]->load(boxes_, false); };
            return time_runs(load, cache == "cold" ? 0 : 0.02, 1).front() / static_cast<double>(boxes_.size());
        });
    }

    void compare_queries(const query_spec& spec, std::span<const box_query> queries, const std::string& cell) {
        for (std::size_t index = 1; index < indexes_.size(); ++index) {
            if (!indexes_[index]->supports_query(spec.type)) continue;
            if (!is_loaded_[index]) indexes_[index]->load(boxes_, false);
            is_loaded_[index] = true;
            check_results(*indexes_[index], spec, queries.last(100), cell);
        }
        for (const std::string& cache : selected_.at("--cache")) {
            // An index does not repeat a query soon, so the branch predictor cannot learn it.
            std::vector<std::size_t> query_counts(indexes_.size());
            print_comparison(cell, cache, 2, [&](std::size_t index) {
                if (!indexes_[index]->supports_query(spec.type)) return 0.0;
                constexpr std::size_t batch_size = 64;
                timed_index<T>& subject = *indexes_[index];
                const auto run_batch = [&] {
                    for (const box_query& query : queries.subspan(query_counts[index] % queries.size(), batch_size)) {
                        ids_.clear();
                        subject.run_query(spec, query, ids_);
                    }
                    query_counts[index] += batch_size;
                };
                if (cache == "cold") evict_caches();
                const auto runs = time_runs(run_batch, cache == "cold" ? 0 : 0.008, 1);
                return runs[runs.size() / 2] / batch_size;
            });
        }
    }

    /// Returns a number that does not depend on the order of the result or on how ties are resolved.
    double summarize_result(timed_index<T>& index, const query_spec& spec, const box_query& query) {
        ids_.clear();
        index.run_query(spec, query, ids_);
        double sum = 0;
        for (const auto id : ids_) {
            sum += spec.type == query_type::nearest ? squared_distance(query.center, float_boxes_[id])
                   : spec.type == query_type::ray   ? 1 + compute_entry_fraction(query, float_boxes_[id])
                                                    : 1;
        }
        return sum;
    }

    /// The baselines compute in float, so a few results differ at a boundary.
    void check_results(timed_index<T>& baseline, const query_spec& spec, std::span<const box_query> queries,
                       const std::string& cell) {
        const auto mismatch_count = std::ranges::count_if(queries, [&](const box_query& query) {
            const double expected = summarize_result(*indexes_.front(), spec, query);
            return std::abs(summarize_result(baseline, spec, query) - expected) > 1e-4 * expected;
        });
        out_.require(mismatch_count <= 2, std::format("{} | {}: {} differs in {} of {} results", label_, cell,
                                                      baseline.get_name(), mismatch_count, queries.size()));
    }

    report& out_;
    const dimension_map& selected_;
    std::span<const box<float>> float_boxes_;
    std::string label_;
    std::vector<box<T>> boxes_;
    timed_indexes<T> indexes_;
    std::vector<bool> is_loaded_;
    std::vector<std::uint32_t> ids_;
};

bool run_matrix(const dimension_map& selected) {
    report out;
    report::print_section("Operations on boxes", "Times are in ns for one query, or for one box of a load.");
    report::print_table_header({"Data", "Boxes", "Type", "Operation", "Filter", "Queries", "Cache", "box_tree",
                                "Best baseline", "Its time", "Lead", "Target"});
    const auto compare_types = [&](const std::string& name, const std::vector<box<float>>& boxes) {
        for (const std::string& type : selected.at("--type")) {
            const std::string label = std::format("{} | {} | {}", name, format_with_commas(boxes.size()), type);
            if (type == "float") index_comparison<float>(out, selected, boxes, label).compare_operations();
            if (type == "double") index_comparison<double>(out, selected, boxes, label).compare_operations();
        }
    };
    for (const auto& [data, count] : std::views::cartesian_product(selected.at("--data"), selected.at("--count"))) {
        if (data == "uniform") compare_types(data, make_uniform_boxes(std::stoul(count)));
        if (data == "clustered") compare_types(data, make_clustered_boxes(std::stoul(count)));
    }
    for (const std::string& path : selected.at("--file")) compare_types(path, read_boxes(path));
    return out.passed();
}

}  // namespace
}  // namespace quadscope::bench

int main(int argc, char** argv) {
    try {
        return quadscope::bench::run_matrix(quadscope::bench::parse_dimensions({argv + 1, argv + argc})) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "box_bench: %s\n", error.what());
        return 2;
    }
}
