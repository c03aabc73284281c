#include "io/import/json/json_schema_inference.hpp"

#include <format>
#include <unordered_map>

#include "io/import/chunked_reader.hpp"
#include "io/import/json/geojson_feature.hpp"
#include "io/import/json/json_document.hpp"

namespace quadscope::io {
namespace {

/// Collects the keys of many objects as columns.
class key_table {
public:
    void start_row() {
        is_sampling_ = preview.sample.size() < table_preview::max_sample_rows;
        if (is_sampling_) preview.sample.emplace_back();
    }

    void add(std::string_view key, std::string_view value) {
        const auto [entry, is_new] = indices_.try_emplace(std::string(trim(key)), preview.columns.size());
        if (is_new) preview.columns.push_back(entry->first);
        if (preview.columns.size() > max_columns)
            throw_parse_error(
                std::format("the rows have more than {} different keys, which is the limit on columns", max_columns));
        if (!is_sampling_) return;
        std::vector<std::string>& row = preview.sample.back();
        row.resize(preview.columns.size());
        row[entry->second] = value;
    }

    table_preview preview;

private:
    std::unordered_map<std::string, std::size_t> indices_;
    bool is_sampling_ = false;
};

/// Accumulates the schema of the rows, or of the root's own members.
struct schema_builder {
    key_table members, properties;
    bool has_features = false, has_feature_ids = false, has_non_object_rows = false;

    void add_row(json_value& row) {
        has_non_object_rows |= !row.is_object();
        if (!row.is_object()) return row.skip();
        start_row();
        row.for_each_member([&](std::string_view key, json_value& value) { add_member(key, value); });
    }

    void start_row() {
        members.start_row();
        properties.start_row();
        has_type_ = has_shape_ = false;
    }

    void add_member(std::string_view key, json_value& value) {
        if (equals_ignore_case(key, "properties") && value.is_object()) {
            value.for_each_member(
                [&](std::string_view name, json_value& child) { properties.add(name, child.read_cell().text); });
            return members.add(key, "");
        }
        constexpr std::string_view shapes[] = {"geometry", "coordinates", "geometries"};
        const std::string_view text = value.read_cell().text;
        members.add(key, text);
        has_feature_ids |= equals_ignore_case(key, "id") && !text.empty();
        has_type_ |= equals_ignore_case(key, "type") && is_geojson_type(text);
        has_shape_ |= is_one_of(key, shapes);
        has_features |= has_type_ && has_shape_;
    }

    json_schema get_schema() const {
        return {members.preview, properties.preview, has_features, has_feature_ids, has_non_object_rows};
    }

private:
    bool has_type_ = false, has_shape_ = false;
};

}  // namespace

json_schema infer_json_schema(std::string_view text, std::span<const std::size_t> chunk_offsets) {
    json_document document(text);
    schema_builder rows, root;
    read_complete_rows(chunk_offsets, 0, [&](std::size_t begin, std::size_t end) {
        rows = root = {};
        root.start_row();
        return document.read(
            begin, end,
            {.row = [&](json_value& row) { rows.add_row(row); },
             .other_member = [&](std::string_view key, json_value& value) { root.add_member(key, value); }});
    });
    if (document.has_rows()) {
        rows.has_features |= !document.is_array();
        return rows.get_schema();
    }
    if (root.has_features) return root.get_schema();
    const auto& keys = root.members.preview.columns;
    throw_parse_error(
        std::format("the JSON is neither an array of rows, such as [{{\"x\": 1, \"y\": 2}}], nor GeoJSON, which has "
                    "an array of features, or a type and a geometry. It is an object with {}",
                    keys.empty() ? "no members" : "the members " + format_name_list(keys)));
}

}  // namespace quadscope::io
