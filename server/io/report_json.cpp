// Serializes import reports and import errors to JSON.
#include <format>
#include <set>

#include "common/request_error.hpp"
#include "io/file_limits.hpp"
#include "io/import/parse_error.hpp"
#include "io/report_json.hpp"
#include "io/text.hpp"

namespace quadscope::io {
namespace {

using protocol::json;

json serialize_name(const std::optional<std::string>& name) {
    if (!name) return nullptr;
    return name->size() <= max_reported_name_bytes ? *name : truncate_for_message(*name);
}

void add_rejections(json& reply, const read_report& report) {
    reply["rejected"] = report.rejected;
    json& rejections = reply["rejections"] = json::array();
    for (const auto& [row, reason] : report.rejections) rejections.push_back({{"row", row}, {"reason", reason}});
}

json serialize_sample(const table_preview& preview) {
    json sample = json::array();
    for (std::vector<std::string> row : preview.sample) {
        row.resize(preview.columns.size());
        for (std::string& text : row) text = truncate_for_message(text);
        sample.push_back(row);
    }
    return sample;
}

/// The indices of the columns that a report lists: those that were read, and the first others that fit in
/// max_reported_header_bytes. A long name is omitted rather than cut, since a cut name would select no column.
std::vector<std::size_t> select_reported_columns(const read_report& report) {
    const auto& [x, y, x1, y1, id, time] = report.columns;
    std::set<std::optional<std::string>> used_names{x, y, x1, y1, id, time};
    std::vector<std::size_t> column_indices;
    std::size_t byte_count = 0;
    for (std::size_t index = 0; index < report.preview.columns.size(); ++index) {
        const std::string& name = report.preview.columns[index];
        if (name.size() > max_reported_name_bytes) continue;
        if (byte_count <= max_reported_header_bytes) byte_count += protocol::to_text(name).size() + 1;
        if (used_names.erase(name) > 0 || byte_count <= max_reported_header_bytes) column_indices.push_back(index);
    }
    return column_indices;
}

/// Adds `header` and `sample` within their size limits, and `omitted` with a note if they are incomplete.
void add_preview(json& reply, const read_report& report) {
    const table_preview& preview = report.preview;
    table_preview reported;
    reported.sample.resize(preview.sample.size());
    for (const std::size_t index : select_reported_columns(report)) {
        reported.columns.push_back(preview.columns[index]);
        for (std::size_t row = 0; row < preview.sample.size(); ++row)
            if (index < preview.sample[row].size()) reported.sample[row].push_back(preview.sample[row][index]);
    }
    reply["header"] = reported.columns;
    json& sample = reply["sample"] = serialize_sample(reported);
    while (protocol::to_text(sample).size() > max_reported_sample_bytes) sample.erase(sample.size() - 1);

    const std::size_t column_count = preview.columns.size() - reported.columns.size();
    const std::size_t row_count = preview.sample.size() - sample.size();
    if (column_count == 0 && row_count == 0) return;
    reply["omitted"] = {{"columns", column_count}, {"sample_rows", row_count}};
    reply["notes"].push_back(
        std::format("To limit its size, this report omits {} of {} columns and {} of {} sample rows. The options x, y, "
                    "id and time accept omitted columns too.",
                    column_count, preview.columns.size(), row_count, preview.sample.size()));
}

}  // namespace

json serialize_report(const read_report& report) {
    constexpr const char* id_sources[] = {"column", "features", "rows"};
    const used_columns& used = report.columns;
    json columns = {{"x", serialize_name(used.x)},
                    {"y", serialize_name(used.y)},
                    {"id", serialize_name(used.id)},
                    {"time", serialize_name(used.time)}};
    if (used.x1 && used.y1) columns.update({{"x1", serialize_name(used.x1)}, {"y1", serialize_name(used.y1)}});
    json reply = {{"format", get_format_name(report.format)},
                  {"loaded", report.loaded},
                  {"columns", columns},
                  {"geographic", report.geographic},
                  {"shape", report.boxes ? "boxes" : "points"},
                  {"ids", id_sources[static_cast<std::size_t>(report.ids)]},
                  {"notes", report.notes}};
    add_preview(reply, report);
    add_rejections(reply, report);
    return reply;
}

void throw_parse_error(const std::string& message, const error_hints& hints) {
    json details = json::object();
    if (!hints.options.empty()) {
        details["options"] = hints.options;
        details["choices"] = hints.choices;
    }
    if (hints.preview != nullptr)
        details.update({{"columns", hints.preview->columns}, {"sample", serialize_sample(*hints.preview)}});
    if (hints.rejections != nullptr) add_rejections(details, *hints.rejections);
    throw common::request_error(common::error_kind::invalid_argument, message, protocol::to_text(details));
}

}  // namespace quadscope::io
