// The parsed rows of one chunk, each validated independently. All formats use this class.
#pragma once

#include <array>
#include <format>
#include <quadscope/geometry.hpp>
#include <utility>

#include "io/import/column_mapping.hpp"
#include "io/import/numbers.hpp"

namespace quadscope::io {

struct cell {
    enum class kind : std::uint8_t { missing, text, json_literal, json_container, repeated };

    std::string_view text;  ///< Empty for null.
    kind type = kind::missing;
};

using row_cells = std::array<cell, column_role::count>;

struct checked_row {
    box<double> bounds;
    double time;
    std::uint32_t number;  ///< The row's index within the chunk.
    std::uint32_t id_hash;
    bool is_box, is_date;
};

/// The conditions in a row that add a note to the report.
enum class row_note : std::uint8_t { literal_quotes, rows_within_quotes, escaped_id, long_edge };
inline constexpr std::size_t row_note_count = 4;

struct note_counter {
    std::uint32_t row_count = 0, first_row = 0;
};

class row_batch {
public:
    explicit row_batch(const column_mapping& mapping) : mapping_(mapping) {}

    void clear();

    // Each call of `add` or `reject` consumes one row.
    void add(const row_cells& cells);
    /// `bounds` must already be valid. Only the id and the time are read from `cells`.
    void add(const box<double>& bounds, bool is_box, const row_cells& cells);
    template <class... Values>
    void reject(std::format_string<Values...> reason, Values&&... values) {
        if (can_list_rejection())
            rejections.push_back({row_count, std::format(reason, std::forward<Values>(values)...)});
        ++row_count;
    }

    /// Applies to the row that is added or rejected next.
    void add_note(row_note note) {
        note_counter& counter = notes[std::to_underlying(note)];
        if (counter.row_count++ == 0) counter.first_row = row_count;
    }

    /// Returns `bounds` as a dataset stores them, or rejects the row.
    std::optional<box<double>> normalize_or_reject(const box<double>& bounds);

    std::uint32_t row_count = 0;  ///< Includes the rejected rows.
    std::vector<checked_row> rows;
    datasets::string_list ids;          ///< One for each of `rows`, if ids are mapped. Empty if missing or too long.
    std::vector<rejection> rejections;  ///< At most read_report::max_listed_rejections.
    decimal_separator_detector separator_detector;
    std::size_t short_row_count = 0;  ///< The rows that have fewer cells than the header.
    bool has_out_of_range_row = false;
    std::array<note_counter, row_note_count> notes;

private:
    bool can_list_rejection() const { return rejections.size() < read_report::max_listed_rejections; }
    double parse_cell_number(const cell& input_cell, decimal_separator_detector& detector) const;
    void reject_cell(std::size_t role, const cell& input_cell, std::string_view expected);

    const column_mapping& mapping_;
    decimal_separator_detector degree_detector_;  ///< Never checked, since degrees have no thousands separator.
};

}  // namespace quadscope::io
