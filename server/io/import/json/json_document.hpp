// Parses a JSON file chunk by chunk. Its rows are the elements of the root, or of the root's member `features`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/import/json/json_cursor.hpp"

namespace quadscope::io {

/// Returns the offsets of commas that are likely to separate two rows, between 0 and `text.size()`.
std::vector<std::size_t> compute_json_chunk_offsets(std::string_view text);

struct json_visitor {
    std::function<void(json_value&)> row;
    std::function<void(std::string_view key, json_value&)> other_member;  ///< For a root object's members.
};

class json_document {
public:
    /// Throws request_error unless the text starts with an array or an object.
    explicit json_document(std::string_view text);

    /// Implements chunk_reader. Throws request_error for invalid JSON.
    bool read(std::size_t begin, std::size_t end, const json_visitor& visit);

    /// Whether the last chunk contained an array of rows.
    bool has_rows() const { return has_rows_; }
    bool is_array() const { return is_array_; }

private:
    /// A key in another case, such as `Features`, is a foreign member if the file has the exact one.
    bool is_features_key(std::string_view key);
    /// Returns whether the array of rows is the root, or the root's last member.
    bool visit_root(json_value root, const json_visitor& visit);
    [[noreturn]] void throw_json_error(simdjson::error_code code, std::size_t offset) const;

    std::string_view text_;
    bool is_array_, has_rows_ = false;
    std::optional<bool> has_exact_features_key_;  ///< Computed on first use.
    std::string chunk_;
    simdjson::ondemand::parser parser_;
};

}  // namespace quadscope::io
