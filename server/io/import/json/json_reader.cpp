#include <format>
#include <memory>
#include <utility>

#include "io/import/formats.hpp"
#include "io/import/json/geojson_feature.hpp"
#include "io/import/json/json_document.hpp"
#include "io/import/json/json_schema_inference.hpp"

namespace quadscope::io {
namespace {

using offset_span = std::span<const std::size_t>;

void add_plain_row(json_value& row, const column_mapping& mapping, row_batch& batch) {
    if (!row.is_object()) {
        row.skip();
        return batch.reject("the row is not an object");
    }
    row_cells cells;
    bool is_empty = true;
    row.for_each_member([&](std::string_view key, json_value& value) {
        is_empty = false;
        assign_mapped_cells(cells, mapping, key, value);
    });
    if (!is_empty) batch.add(cells);
}

file_items read_plain_rows(const read_job& job, offset_span chunk_offsets, const json_schema& schema) {
    if (schema.members.columns.empty())
        throw_parse_error(schema.has_non_object_rows
                              ? R"(JSON rows must be objects that name their columns, as in [{"x": 1, "y": 2}])"
                              : "the file has no data rows");
    const column_mapping mapping = map_columns(schema.members, job.options);
    return read_chunks(job, mapping, file_format::json, chunk_offsets, [&] {
        return [&, document = std::make_shared<json_document>(job.text)](std::size_t begin, std::size_t end,
                                                                         row_batch& batch) {
            return document->read(begin, end, {.row = [&](json_value& row) { add_plain_row(row, mapping, batch); }});
        };
    });
}

/// Thrown when `crs` names a projected system while the rows are read as degrees. `crs` may be the file's last member.
struct projected_crs_error {
    std::string crs_name;
};

file_items read_features_once(const read_job& job, offset_span chunk_offsets, const column_mapping& mapping) {
    return read_chunks(job, mapping, file_format::geojson, chunk_offsets, [&] {
        return [&, document = std::make_shared<json_document>(job.text)](std::size_t begin, std::size_t end,
                                                                         row_batch& batch) {
            feature_reader features(mapping), root(mapping);
            const auto read_root_member = [&](std::string_view key, json_value& value) {
                if (!equals_ignore_case(key, "crs")) return root.read_member(key, value);
                const auto crs_name = read_projected_crs(value);
                if (crs_name && mapping.geographic && !job.options.geographic) throw projected_crs_error{*crs_name};
            };
            const bool is_complete = document->read(
                begin, end,
                {.row = [&](json_value& row) { features.read(row, batch); }, .other_member = read_root_member});
            if (is_complete && !document->has_rows()) root.finish(batch);
            return is_complete;
        };
    });
}

file_items read_features(const read_job& job, offset_span chunk_offsets, column_mapping mapping) {
    mapping.geographic = job.options.geographic.value_or(true);
    if (job.options.x || job.options.y)
        mapping.notes.emplace_back(
            "The options x and y were not used, because GeoJSON's positions are its geometries.");
    try {
        return read_features_once(job, chunk_offsets, mapping);
    } catch (const projected_crs_error& found) {
        mapping.geographic = false;
        mapping.notes.push_back(
            std::format("The coordinates are taken as a plane, because the crs is {}. If they are "
                        "degrees, give geographic=true.",
                        truncate_for_message(found.crs_name)));
        return read_features_once(job, chunk_offsets, mapping);
    }
}

file_items read_geojson(const read_job& job, offset_span chunk_offsets, const json_schema& schema) {
    const table_preview& preview = schema.properties;
    read_options options = job.options;
    const bool requests_feature_ids =
        schema.has_feature_ids && options.id && equals_ignore_case(*options.id, "id") && !has_column(preview, "id");
    if (requests_feature_ids) options.id.reset();
    const column_mapping by_property = map_id_and_time_columns(preview, options);
    if (options.id || !schema.has_feature_ids) return read_features(job, chunk_offsets, by_property);

    column_mapping by_feature = by_property;
    by_feature.columns[column_role::id].reset();
    by_feature.notes.clear();
    by_feature.uses_feature_ids = true;
    by_feature.are_ids_required = requests_feature_ids;
    if (file_items read = read_features(job, chunk_offsets, by_feature);
        read.report.ids != id_source::rows || !by_property.has_ids())
        return read;
    return read_features(job, chunk_offsets, by_property);
}

file_items read_json_document(const read_job& job) {
    const auto chunk_offsets = compute_json_chunk_offsets(job.text);
    const json_schema schema = infer_json_schema(job.text, chunk_offsets);
    return schema.has_features ? read_geojson(job, chunk_offsets, schema) : read_plain_rows(job, chunk_offsets, schema);
}

/// Detects JSON Lines: within a single JSON value, no object follows another without a comma.
bool is_json_lines(std::string_view text) {
    text = trim(text);
    if (!text.starts_with('{')) return false;
    const std::size_t end = std::min(text.find('\n'), text.size());
    return trim(text.substr(0, end)).ends_with('}') && trim(text.substr(end)).starts_with('{');
}

/// Preserves the line numbers, which error messages report.
std::string convert_lines_to_array(std::string_view text) {
    std::string array = "[";
    bool has_row = false;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
        if (!trim(line).empty() && std::exchange(has_row, true)) array += ',';
        array += line;
        text.remove_prefix(line.size());
    }
    array += ']';
    return array;
}

}  // namespace

file_items read_json(const read_job& job) {
    if (!is_json_lines(job.text)) return read_json_document(job);
    const std::string array = convert_lines_to_array(job.text);
    return read_json_document(
        {.text = array, .options = job.options, .max_items = job.max_items, .threads = job.threads});
}

}  // namespace quadscope::io
