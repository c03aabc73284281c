// Maps a file's columns to the position, the id and the time.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/import/parse_error.hpp"

namespace quadscope::io {

/// The indices of `column_mapping::columns`. A point has only x0 and y0.
namespace column_role {
enum : std::size_t { x0, y0, x1, y1, id, time, count };
}

struct column {
    std::size_t index;
    std::string name;
};

/// How each row of a file is read.
struct column_mapping {
    std::array<std::optional<column>, column_role::count> columns;
    bool uses_feature_ids = false;
    bool are_ids_required = false;  ///< If false, a missing or repeated id selects row numbers as ids.
    bool geographic = false;
    std::optional<char> decimal;
    std::optional<antimeridian_rule> antimeridian;
    std::vector<std::string> notes;
    table_preview preview;

    bool has_ids() const { return uses_feature_ids || columns[column_role::id]; }
};

/// Returns the index of the first x column, if `names` contain position columns. Distinguishes a header from a title.
std::optional<std::size_t> find_x_column(std::span<const std::string> names, const read_options& options);

/// Maps the id and time columns. Throws request_error, which lists the available columns.
column_mapping map_id_and_time_columns(const table_preview& preview, const read_options& options);

/// Maps the position, id and time columns. Throws request_error.
column_mapping map_columns(const table_preview& preview, const read_options& options);

/// Whether the option value `name` matches a column.
bool has_column(const table_preview& preview, std::string_view name);

}  // namespace quadscope::io
