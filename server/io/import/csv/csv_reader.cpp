#include "io/import/csv/csv_header.hpp"

#include <format>
#include "io/import/csv/csv_rows.hpp"
#include "io/import/encoding.hpp"
#include "io/import/formats.hpp"
#include "io/spreadsheet_text.hpp"
#include "io/text.hpp"

namespace quadscope::io {
namespace {

using cell_span = std::span<const std::string_view>;

/// The number of cells up to the last that is not empty.
template <class Cells>
std::size_t get_filled_width(const Cells& cells) {
    std::size_t width = cells.size();
    while (width > 0 && cells[width - 1].empty()) --width;
    return width;
}

bool is_totals_row(cell_span cells) {
    return is_totals_label(*std::ranges::find_if_not(cells, &std::string_view::empty));
}

class csv_reader {
public:
    csv_reader(std::string_view text, const csv_header& header, const column_mapping& mapping)
        : text_(text),
          mapping_(mapping),
          separator_(header.separator),
          width_(header.preview.columns.size()),
          named_width_(get_filled_width(header.preview.columns)),
          last_content_offset_(text.find_last_not_of(std::string(" \t\r\n\"") + separator_)) {}

    bool operator()(std::size_t begin, std::size_t end, row_batch& batch) const {
        csv_rows rows(text_.substr(0, end), begin, separator_);
        if (separator_ == '\t') rows.allow_literal_quotes(named_width_, end == text_.size());
        row_cells mapped_cells;
        while (rows.read_next_row()) {
            if (rows.get_error() == row_error::open_quote && end < text_.size()) return false;
            if (rows.has_fatal_error()) throw_row_error(rows.get_error(), text_, rows.begin());
            if (rows.get_quoting() != row_quoting::single_line) add_quoting_note(rows, batch);
            add_row(rows, mapped_cells, batch);
        }
        return true;
    }

private:
    void add_quoting_note(const csv_rows& rows, row_batch& batch) const {
        if (rows.get_quoting() == row_quoting::literal) return batch.add_note(row_note::literal_quotes);
        std::vector<std::string_view> cells;
        const auto has_number = [&](std::size_t role) {
            const auto& mapped_column = mapping_.columns[role];
            return mapped_column && mapped_column->index < cells.size() && is_number(cells[mapped_column->index]);
        };
        // Two unmatched quotes can form a valid cell. The first line then has a position, and so has a later one.
        for (std::size_t start = rows.begin(); start < rows.end();) {
            const std::size_t end = find_line_end(text_, start);
            split_literal_line(text_.substr(start, end - start), separator_, cells);
            const bool has_position = has_number(column_role::x0) && has_number(column_role::y0);
            if (start == rows.begin() && !has_position) return;
            if (start != rows.begin() && has_position) return batch.add_note(row_note::rows_within_quotes);
            start = end + 1;
        }
    }

    void add_row(const csv_rows& rows, row_cells& mapped_cells, row_batch& batch) const {
        const cell_span cells = rows.get_cells();
        if (rows.get_error() == row_error::stray_quote)
            return batch.reject("text follows a closing quote. A quote within quotes must be doubled");
        if (cells.size() > width_ && get_filled_width(cells) > width_)
            return batch.reject("the row has {} cells, but the header has {}. A cell that holds {} needs quotes",
                                get_filled_width(cells), width_, separator_ == ',' ? "a comma" : "the separator");
        const bool is_short = cells.size() < named_width_;
        if (is_short && rows.end() == text_.size())
            return batch.reject("the last row has {} of {} cells. Is the file cut off?", cells.size(), named_width_);
        if (rows.end() > last_content_offset_ && is_totals_row(cells))
            return batch.reject("the last row is labelled as a total");

        for (std::size_t role = 0; role < column_role::count; ++role)
            if (const auto& mapped_column = mapping_.columns[role])
                mapped_cells[role] =
                    mapped_column->index < cells.size() ? cell{cells[mapped_column->index], cell::kind::text} : cell{};
        if (is_escaped_id(mapped_cells[column_role::id].text)) {
            mapped_cells[column_role::id].text.remove_prefix(1);
            batch.add_note(row_note::escaped_id);
        }
        const std::size_t previous_count = batch.rows.size();
        batch.add(mapped_cells);
        if (is_short) batch.short_row_count += batch.rows.size() - previous_count;
    }

    std::string_view text_;
    const column_mapping& mapping_;
    char separator_;
    std::size_t width_, named_width_;
    std::size_t last_content_offset_;  ///< An offset within the last row that is not empty.
};

}  // namespace

file_items read_csv(const read_job& job) {
    require_utf8(job.text);
    const std::string_view start = trim(job.text);
    if (start.starts_with('{') || (start.starts_with('[') && trim(start.substr(1)).starts_with('{')))
        throw_parse_error("the file was sent as CSV, but starts like JSON. Give the option format=json",
                          {.options = {"format"}, .choices = {{{"format", "json"}}}});

    const csv_header header = find_header(job.text, job.options);
    column_mapping mapping = map_columns(header.preview, job.options);
    if (header.has_data_above)
        mapping.notes.push_back(std::format("The header is on line {}. The numbers above it were not read.",
                                            get_line_number(job.text, header.end)));
    const auto chunk_offsets = compute_chunk_offsets(header.end, job.text.size(), [&](std::size_t offset) {
        return std::min(find_line_end(job.text, offset) + 1, job.text.size());
    });
    const csv_reader reader(job.text, header, mapping);
    return read_chunks(job, mapping, file_format::csv, chunk_offsets, [&] { return reader; });
}

}  // namespace quadscope::io
