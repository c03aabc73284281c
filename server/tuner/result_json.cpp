#include "tuner/result_json.hpp"

#include <utility>

namespace quadscope::tuner {

using protocol::json;

json serialize_result(const result& results) {
    json candidates = json::array();
    for (const auto& entry : results.candidates) {
        candidates.push_back(
            {{"index", get_index_name(entry.config.index)},
             {"capacity", entry.config.index == index_kind::scan ? json() : json(entry.config.capacity)},
             {"max_depth", entry.config.max_depth},
             {"default", entry.config == get_default_candidate(results.holds_boxes)},
             {"depth", entry.depth},
             {"build_us", entry.build_us},
             {"query_us", entry.query_us},
             {"total_us", entry.total_us},
             {"bytes", entry.bytes},
             {"rounds", entry.rounds},
             {"noise", entry.noise ? json(*entry.noise) : json()},
             {"within_noise", entry.is_within_noise},
             {"header", get_header_name(entry.config, results.holds_boxes)},
             {"code", entry.code},
             {"labels",
              {{"build", format_duration(entry.build_us)},
               {"query", format_duration(entry.query_us)},
               {"total", format_duration(entry.total_us)},
               {"memory", format_bytes(entry.bytes)}}}});
    }
    const auto compared = compare_with_baseline(results);
    constexpr std::array relation_names{"same", "tied", "percent_longer", "times_as_long"};
    return {{"items", results.items},
            {"measured_items", results.measured_items},
            {"boxes", results.holds_boxes},
            {"float", results.is_float},
            {"workload", query_kind_names[std::to_underlying(results.kind)]},
            {"k", results.k},
            {"query_size", results.query_size},
            {"queries", results.queries},
            {"hits", results.hits},
            {"skipped", results.skipped},
            {"best", candidates.front()},
            {"candidates", candidates},
            {"comparison",
             {{"baseline", compared.baseline_index},
              {"relation", relation_names[std::to_underlying(compared.relation)]},
              {"amount", compared.amount},
              {"tied", compared.tied_indices}}},
            {"verdict", format_verdict(results)}};
}

}  // namespace quadscope::tuner
