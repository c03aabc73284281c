// Infers the format and the columns of a JSON file from its first chunk.
#pragma once

#include <span>
#include <string_view>

#include "io/read_items.hpp"

namespace quadscope::io {

struct json_schema {
    table_preview members, properties;  ///< The keys of the rows, and those within their member `properties`.
    bool has_features = false, has_feature_ids = false;
    bool has_non_object_rows = false;  ///< Whether any row is not an object.
};

/// Throws request_error for text that is neither an array of rows nor GeoJSON.
json_schema infer_json_schema(std::string_view text, std::span<const std::size_t> chunk_offsets);

}  // namespace quadscope::io
