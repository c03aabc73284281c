#include "io/export/hits_csv.hpp"

#include <charconv>
#include <format>

#include "common/request_error.hpp"
#include "io/export/csv_id.hpp"

namespace quadscope::io {
namespace {

/// The row limit of a spreadsheet, minus the header row.
constexpr std::size_t max_exported_hits = 1'048'575;

/// Appends a comma and `number`. A distance that overflows is null, as in `query.nearest`.
void append_field(std::string& out, double number) {
    std::array<char, 32> digits;
    const std::string_view text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
    (out += ',') += std::isfinite(number) ? text : "null";
}

struct hit {
    std::uint32_t item;
    box<double> item_box;
};

/// Sorted by item index, or in the order of `query.nearest` for a nearest query.
std::vector<hit> collect_hits(const queries::index_view& tree, const queries::evaluated_query& query) {
    std::vector<hit> hits;
    const auto test_item = [&](std::uint32_t item, const box<double>& item_box) {
        if (query.matches_item(item_box, item)) hits.push_back({item, item_box});
    };
    queries::traverse_tree(tree, [&](const queries::tree_cell& current) {
        if (!query.intersects_bounds(current.item_bounds)) return false;
        tree.for_each_cell_item(current, test_item);
        return true;
    });
    std::ranges::sort(hits, {}, &hit::item);
    if (const auto* nearest = std::get_if<queries::nearest_query>(&query.get_shape())) {
        if (const auto& items = tree.traits.items)
            std::ranges::sort(hits, {}, [&](const hit& entry) { return items->get_ids()[entry.item]; });
        const queries::distance_metric metric(tree.traits.metric, nearest->target);
        std::ranges::stable_sort(hits, {}, [&](const hit& entry) { return metric.measure_distance(entry.item_box); });
    }
    return hits;
}

}  // namespace

std::string export_hits_csv(const queries::queryable& items, const queries::evaluated_query& query) {
    if (query.get_statistics().found > max_exported_hits) {
        throw common::request_error(common::error_kind::result_too_large,
                                    std::format("hits.csv is limited to {} rows, and the query finds {}",
                                                max_exported_hits, query.get_statistics().found));
    }
    const auto& tree = items.get_tree();
    std::optional<queries::distance_metric> metric;
    if (const auto* nearest = std::get_if<queries::nearest_query>(&query.get_shape())) {
        metric.emplace(tree.traits.metric, nearest->target);
    }
    const char* const point_columns = tree.is_geographic() ? "lon,lat" : "x,y";
    // Without the byte order mark, Excel decodes UTF-8 with the system code page.
    auto out =
        std::format("\uFEFFid,{}{}\r\n", tree.holds_boxes ? "x0,y0,x1,y1" : point_columns, metric ? ",distance" : "");
    for (const auto& [item, item_box] : collect_hits(tree, query)) {
        append_csv_id(out, items.get_item_id(item));
        const auto edges = datasets::get_edges(item_box);
        for (const double edge : std::span(edges).first(tree.holds_boxes ? 4 : 2)) append_field(out, edge);
        if (metric) append_field(out, metric->to_distance(metric->measure_distance(item_box)));
        out += "\r\n";
    }
    return out;
}

}  // namespace quadscope::io
