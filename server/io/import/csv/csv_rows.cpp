#include "io/import/csv/csv_rows.hpp"

#include <format>
#include <new>
#include <ranges>

#include "io/file_limits.hpp"
#include "io/import/parse_error.hpp"
#include "io/text.hpp"

namespace quadscope::io {
namespace {

constexpr unsigned char strict = CSV_STRICT | CSV_STRICT_FINI;

}  // namespace

void throw_row_error(row_error error, std::string_view text, std::size_t offset) {
    const std::size_t line = get_line_number(text, offset);
    if (error == row_error::too_many_columns)
        throw_parse_error(std::format("line {} has more than {} columns, which is the limit", line, max_columns));
    if (error == row_error::open_quote)
        throw_parse_error(std::format("a quote in the row at line {} is never closed. Is the file cut off?", line));
    throw_parse_error(std::format("a quote in the row at line {} is not closed at the end of its cell", line));
}

void split_literal_line(std::string_view line, char separator, std::vector<std::string_view>& cells) {
    cells.clear();
    for (const auto text : line | std::views::split(separator) | std::views::take(max_columns + 1))
        cells.push_back(trim(std::string_view(text)));
}

csv_rows::csv_rows(std::string_view text, std::size_t start, char separator)
    : text_(text), separator_(separator), next_(start) {
    csv_init(&parser_, strict);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, text.size() - start + 2);  // The buffer's growth step: avoids reallocations.
}

csv_rows::~csv_rows() {
    csv_free(&parser_);
}

void csv_rows::allow_literal_quotes(std::size_t column_count, bool is_whole_file) {
    column_count_ = column_count;
    is_whole_file_ = is_whole_file;
}

bool csv_rows::read_next_row() {
    while (next_ < text_.size() && !has_fatal_error()) {
        begin_ = next_;
        error_ = row_error::none;
        quoting_ = row_quoting::single_line;
        if (!split_plain_row()) split_quoted_row();
        if (cells_.size() < column_count_ && quoting_ == row_quoting::single_line && error_ == row_error::none &&
            is_complete_line(begin_))
            split_literal_row();
        next_ = end_ + 1;
        if (cells_.size() > max_columns) error_ = row_error::too_many_columns;
        if (error_ != row_error::none || !std::ranges::all_of(cells_, &std::string_view::empty)) return true;
    }
    return false;
}

// Fast path: most rows need no unescaping and so no copy. This splits them twice as fast as libcsv.
bool csv_rows::split_plain_row() {
    cells_.clear();
    const char* const last = text_.data() + text_.size();
    const auto scan_until = [last](const char* cursor, char stop) {
        while (cursor != last && *cursor != stop && (*cursor > '"' || (*cursor != '"' && !is_line_end(*cursor))))
            ++cursor;
        return cursor;
    };
    for (const char* start = text_.data() + begin_;;) {
        const char* end = scan_until(start, separator_);
        std::string_view text(start, end);
        if (end != last && *end == '"') {
            if (end != start) return false;
            end = scan_until(start + 1, '"');
            if (end == last || *end != '"') return false;
            text = {start + 1, end++};
            if (end != last && *end != separator_ && !is_line_end(*end)) return false;
        }
        cells_.emplace_back() = trim(text);
        if (end == last || *end != separator_ || cells_.size() > max_columns) {
            end_ = static_cast<std::size_t>(end - text_.data());
            return true;
        }
        start = end + 1;
    }
}

void csv_rows::on_cell(void* text, std::size_t size, void* self) {
    datasets::string_list& cells = static_cast<csv_rows*>(self)->unquoted_;
    if (cells.size() <= max_columns) cells.push_back(trim({static_cast<const char*>(text), size}));
}

void csv_rows::on_row_end(int /*character*/, void* self) {
    static_cast<csv_rows*>(self)->has_row_ended_ = true;
}

/// Returns the offset at which the parser stopped.
std::size_t csv_rows::feed_parser(std::size_t from, std::size_t to) {
    const auto parse = [&](std::size_t count) {
        from += csv_parse(&parser_, text_.data() + from, count, on_cell, on_row_end, this);
        if (csv_error(&parser_) > CSV_EPARSE) throw std::bad_alloc();
    };
    // Strict mode detects an unclosed quote, but also fails on a literal quote in an unquoted cell such as 5" pipe.
    // That character is parsed in non-strict mode.
    for (parse(to - from); from < to && parser_.quoted == 0; parse(to - from)) {
        csv_set_opts(&parser_, 0);
        parse(1);
        csv_set_opts(&parser_, strict);
    }
    return from;
}

bool csv_rows::is_complete_line(std::size_t start) const {
    if (column_count_ == 0) return false;
    const std::string_view line = text_.substr(start, find_line_end(text_, start) - start);
    return static_cast<std::size_t>(std::ranges::count(line, separator_)) + 1 >= column_count_;
}

void csv_rows::reset_parser() {
    // With CSV_STRICT_FINI, csv_fini keeps the state of an open quote.
    csv_set_opts(&parser_, 0);
    csv_fini(&parser_, nullptr, nullptr, nullptr);
    csv_set_opts(&parser_, strict);
}

void csv_rows::split_literal_row() {
    reset_parser();
    error_ = row_error::none;
    quoting_ = row_quoting::literal;
    end_ = find_line_end(text_, begin_);
    split_literal_line(text_.substr(begin_, end_ - begin_), separator_, cells_);
}

void csv_rows::split_quoted_row() {
    const bool may_be_literal = is_complete_line(begin_);
    unquoted_.clear();
    has_row_ended_ = false;
    for (std::size_t from = begin_; !has_row_ended_ && error_ == row_error::none; from = end_ + 1) {
        if (from != begin_) {
            if (may_be_literal && is_complete_line(from)) return split_literal_row();
            quoting_ = row_quoting::multi_line;
        }
        end_ = find_line_end(text_, from);
        const std::size_t to = std::min(end_ + 1, text_.size());
        if (feed_parser(from, to) < to) {
            error_ = from == begin_ ? row_error::stray_quote : row_error::broken_quote;
            reset_parser();
        } else if (to == text_.size() && csv_fini(&parser_, on_cell, on_row_end, this) != 0) {
            error_ = row_error::open_quote;
        }
    }
    const bool may_close_later = error_ == row_error::open_quote && !is_whole_file_;
    if (may_be_literal && error_ != row_error::none && !may_close_later) return split_literal_row();
    cells_.clear();
    for (std::size_t index = 0; index < unquoted_.size(); ++index) cells_.push_back(unquoted_[index]);
}

}  // namespace quadscope::io
