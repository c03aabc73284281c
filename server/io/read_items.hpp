// The entry point for reading CSV, GeoJSON and JSON rows. docs/data-reference.md has the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "datasets/dataset.hpp"
#include "io/input_file.hpp"

namespace quadscope::io {

struct rejection {
    std::size_t row;  ///< The zero-based index among the data rows.
    std::string reason;
};

enum class id_source : std::uint8_t { column, features, rows };

/// The columns that were read, as the file spells them. GeoJSON has no x and y, and only boxes have x1 and y1.
struct used_columns {
    std::optional<std::string> x, y, x1, y1, id, time;
};

/// The header and first rows of a file, from which a user can choose columns.
struct table_preview {
    static constexpr std::size_t max_sample_rows = 5;

    std::vector<std::string> columns;
    std::vector<std::vector<std::string>> sample;  ///< A row may be shorter or longer than `columns`.
};

struct read_report {
    static constexpr std::size_t max_listed_rejections = 20;

    file_format format = file_format::csv;
    std::size_t loaded = 0, rejected = 0;
    std::vector<rejection> rejections;  ///< At most `max_listed_rejections`.
    used_columns columns;
    table_preview preview;  ///< For GeoJSON, of the properties.
    bool geographic = false, boxes = false;
    id_source ids = id_source::rows;
    std::vector<std::string> notes;  ///< Choices that the user may not expect, as sentences.
};

struct file_items {
    datasets::dataset items;  ///< One for each row that loaded, in the file's order. There is at least one.
    read_report report;
};

/// Throws request_error for a file that can't be used, a PNG included, and as soon as more than `max_items` rows have
/// loaded. The result is the same for any number of threads.
file_items read_items(const input_file& file, std::int64_t max_items, unsigned threads = 1);

}  // namespace quadscope::io
