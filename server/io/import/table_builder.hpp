// Merges a file's row batches into its dataset, and applies the rules that span rows.
#pragma once

#include "io/import/string_interner.hpp"

#include <format>
#include "io/import/row_batch.hpp"

namespace quadscope::io {

class table_builder {
public:
    table_builder(const column_mapping& mapping, file_format format, std::int64_t max_items);

    /// Batches must be added in file order. `file_fraction` is the batch's fraction of the file's remaining bytes.
    void add(const row_batch& batch, double file_fraction);
    /// Throws request_error if no row was loaded, or if the decimal separator is ambiguous.
    file_items finish();

private:
    static constexpr std::uint32_t no_id = UINT32_MAX;

    void reserve(const row_batch& first, double file_fraction);
    void add_row(const checked_row& row, std::string_view name);
    /// Returns `no_id` if the row is rejected.
    std::uint32_t resolve_id(std::uint32_t row, std::string_view name, std::uint32_t hash);
    void use_row_numbers(const std::string& reason);
    template <class... Values>
    void reject(std::size_t row, std::format_string<Values...> reason, Values&&... values);
    void require_rows() const;
    void append_row_notes();

    const column_mapping& mapping_;
    std::int64_t max_items_;
    datasets::geometry_column geometry_;
    /// For each row an index into `names_` or, if that is empty, the row's number in the file.
    std::vector<std::uint32_t> keys_;
    datasets::string_list names_;  ///< The distinct ids, in order of first appearance.
    datasets::time_column times_;
    read_report report_;
    std::optional<string_interner> interner_;  ///< Empty once the ids are row numbers.
    std::vector<std::uint32_t> row_numbers_;   ///< The fallback ids, in case an id is missing or repeats.
    std::uint32_t row_offset_ = 0;
    decimal_separator_detector separator_detector_;
    std::size_t short_row_count_ = 0;
    bool has_out_of_range_row_ = false;
    std::array<note_counter, row_note_count> notes_;
};

}  // namespace quadscope::io
