#include "io/import/csv/csv_header.hpp"

#include <format>
#include <tuple>

#include "io/file_limits.hpp"
#include "io/import/column_mapping.hpp"
#include "io/import/csv/csv_rows.hpp"
#include "io/import/numbers.hpp"
#include "io/text.hpp"

namespace quadscope::io {
namespace {

struct preview_row {
    std::vector<std::string> cells;
    std::size_t begin, end;
    std::size_t non_empty_count, number_count;  ///< Counts of cells.

    bool is_data_row() const { return number_count >= 2; }
};

/// The first rows of the file, split at one candidate separator.
struct dialect_candidate {
    char separator;
    std::vector<preview_row> rows;
    row_error error = row_error::none;  ///< The fatal error that ended `rows`, if any.
    std::size_t error_offset = 0;

    std::optional<std::size_t> header;  ///< The index of a row that names position columns.
    bool has_x_below = false;

    auto compute_score() const {
        std::size_t max_width = 0;
        for (const preview_row& row : rows) max_width = std::max(max_width, row.non_empty_count);
        const auto data_rows = std::ranges::count_if(rows, &preview_row::is_data_row);
        return std::tuple(has_x_below, header.has_value(), data_rows, data_rows > 0 ? 0 : max_width);
    }
};

dialect_candidate split_preview(std::string_view text, std::size_t start, char separator) {
    dialect_candidate result{.separator = separator};
    const std::string_view prefix = text.substr(0, max_header_end);
    csv_rows rows(prefix, start, separator);
    std::size_t column_count = 0;
    while (result.rows.size() <= max_rows_above_header + table_preview::max_sample_rows && rows.read_next_row()) {
        const bool is_truncated = rows.end() == prefix.size() && prefix.size() < text.size();
        if (is_truncated && rows.get_error() != row_error::too_many_columns) break;
        if (rows.has_fatal_error()) {
            result.error = rows.get_error();
            result.error_offset = rows.begin();
        }
        if (rows.get_error() != row_error::none) continue;
        const auto cells = rows.get_cells();
        const auto count = [&](auto test) { return static_cast<std::size_t>(std::ranges::count_if(cells, test)); };
        result.rows.push_back({.cells = {cells.begin(), cells.end()},
                               .begin = rows.begin(),
                               .end = rows.end(),
                               .non_empty_count = cells.size() - count(&std::string_view::empty),
                               .number_count = count(is_number)});
        // The header is not known yet, so the widest row so far stands for it.
        column_count = std::max(column_count, result.rows.back().non_empty_count);
        if (separator == '\t' && column_count > 1)
            rows.allow_literal_quotes(column_count, prefix.size() == text.size());
    }
    return result;
}

/// A title row may also contain position names, so the header is the last such row before the numeric rows.
void detect_header_row(dialect_candidate& dialect, const read_options& options) {
    std::size_t x_column = 0;
    for (std::size_t index = 0; index < dialect.rows.size() && !dialect.has_x_below; ++index) {
        const auto& cells = dialect.rows[index].cells;
        dialect.has_x_below = dialect.header && x_column < cells.size() && is_number(cells[x_column]);
        if (dialect.has_x_below || index > max_rows_above_header) continue;
        if (const auto found = find_x_column(cells, options)) {
            dialect.header = index;
            x_column = *found;
        }
    }
}

std::size_t guess_header_row(const dialect_candidate& dialect, std::string_view text) {
    const auto& rows = dialect.rows;
    const auto data = std::ranges::find_if(rows, &preview_row::is_data_row);
    if (data == rows.end() && dialect.error != row_error::none)
        throw_row_error(dialect.error, text, dialect.error_offset);
    if (rows.empty() && text.size() > max_header_end)
        throw_parse_error("the header must end within the first MiB of the file");
    if (rows.empty()) throw_parse_error("the file has no header, and no row that can be read");

    // Selects the widest row above the data; in a tie, the last one.
    auto best = data == rows.end() ? std::ranges::max_element(rows, {}, &preview_row::non_empty_count) : rows.begin();
    for (auto row = rows.begin(); data != rows.end() && row != data; ++row)
        if (row->non_empty_count >= best->non_empty_count) best = row;
    if (data != rows.end() && (best == data || best->non_empty_count < 2))
        throw_parse_error(
            std::format("the file has no header: the numbers start on line {}, and no line above names the "
                        "columns. Add one, such as x,y or lon,lat",
                        get_line_number(text, data->begin)));
    const auto index = static_cast<std::size_t>(best - rows.begin());
    if (best->non_empty_count < 2 || index > max_rows_above_header)
        throw_parse_error(std::format(
            "found no header with two columns or more. It must be below at most {} rows and within the first MiB, and "
            "its cells separated by commas, semicolons, tabs or bars. The first row is \"{}\"",
            max_rows_above_header, truncate_for_message(text.substr(rows[0].begin, rows[0].end - rows[0].begin))));
    return index;
}

}  // namespace

csv_header find_header(std::string_view text, const read_options& options) {
    std::string_view separators = "\t;,|";  // In a tie the first wins: 1,5;2,5 splits into numbers at commas too.
    std::size_t start = 0;
    if (constexpr std::string_view separator_directive = "sep=";
        equals_ignore_case(text.substr(0, separator_directive.size()), separator_directive)) {
        const std::string_view declared_separator = text.substr(separator_directive.size(), 1);
        const bool is_usable = !declared_separator.empty() && declared_separator != "\"" &&
                               !is_line_end(declared_separator[0]) &&
                               static_cast<unsigned char>(declared_separator[0]) < 0x80;
        if (is_usable) separators = declared_separator;
        start = std::min(find_line_end(text, 0), max_header_end);
    }

    std::optional<dialect_candidate> best, oversized;
    for (const char separator : separators) {
        dialect_candidate dialect = split_preview(text, start, separator);
        detect_header_row(dialect, options);
        if (dialect.error == row_error::too_many_columns) oversized = dialect;
        if (!best || dialect.compute_score() > best->compute_score()) best = std::move(dialect);
    }
    if (!best->header && oversized) throw_row_error(oversized->error, text, oversized->error_offset);

    const std::size_t index = best->header ? *best->header : guess_header_row(*best, text);
    const std::span<const preview_row> rows = best->rows;
    csv_header header{.separator = best->separator,
                      .preview = {.columns = rows[index].cells},
                      .end = rows[index].end,
                      .has_data_above = std::ranges::any_of(rows.first(index), &preview_row::is_data_row)};
    for (const preview_row& row : rows.subspan(index + 1))
        if (header.preview.sample.size() < table_preview::max_sample_rows) header.preview.sample.push_back(row.cells);
    return header;
}

}  // namespace quadscope::io
