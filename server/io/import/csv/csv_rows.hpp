// Splits CSV text into rows of cells.
#pragma once

#include <csv.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "datasets/string_list.hpp"

namespace quadscope::io {

enum class row_error : std::uint8_t {
    none,
    stray_quote,  ///< Text follows a closing quote. The next row is not affected.
    // The errors below are fatal: the start of the next row is unknown.
    open_quote,    ///< The text ends within quotes.
    broken_quote,  ///< Text follows a closing quote in a row of several lines.
    too_many_columns,
};

/// Throws the request_error for `error` in the row at `offset`.
[[noreturn]] void throw_row_error(row_error error, std::string_view text, std::size_t offset);

/// How a row's quotes were read, if not as pairs within one line.
enum class row_quoting : std::uint8_t { single_line, multi_line, literal };

/// Replaces `cells` by the trimmed cells of `line`, with quotes as ordinary characters. Stops after max_columns + 1.
void split_literal_line(std::string_view line, char separator, std::vector<std::string_view>& cells);

class csv_rows {
public:
    csv_rows(std::string_view text, std::size_t start, char separator);
    csv_rows(const csv_rows&) = delete;
    csv_rows& operator=(const csv_rows&) = delete;
    ~csv_rows();

    /// For tab-separated text, which some programs write with CSV's quoting and others with none. A line with at least
    /// `column_count` cells is then a row of its own, with its quotes as text, if quoting would be malformed, leave
    /// the row short, or join it to another such line. `is_whole_file` is false if the file continues after the text.
    void allow_literal_quotes(std::size_t column_count, bool is_whole_file);

    /// Moves to the next row that is not wholly empty, if there is one.
    bool read_next_row();

    /// Trimmed, and valid until `read_next_row`.
    std::span<const std::string_view> get_cells() const { return cells_; }
    row_error get_error() const { return error_; }
    row_quoting get_quoting() const { return quoting_; }
    bool has_fatal_error() const { return error_ > row_error::stray_quote; }
    std::size_t begin() const { return begin_; }
    /// The offset of the row's line end, or the text's size.
    std::size_t end() const { return end_; }

private:
    bool split_plain_row();
    void split_quoted_row();
    void split_literal_row();
    bool is_complete_line(std::size_t start) const;
    void reset_parser();
    std::size_t feed_parser(std::size_t from, std::size_t to);
    static void on_cell(void* text, std::size_t size, void* self);
    static void on_row_end(int character, void* self);

    std::string_view text_;
    char separator_;
    std::size_t begin_ = 0, end_ = 0, next_;
    std::vector<std::string_view> cells_;
    row_error error_ = row_error::none;
    row_quoting quoting_ = row_quoting::single_line;
    std::size_t column_count_ = 0;  ///< 0 unless literal quotes are allowed.
    bool is_whole_file_ = true;

    csv_parser parser_{};
    datasets::string_list unquoted_;
    bool has_row_ended_ = false;
};

}  // namespace quadscope::io
