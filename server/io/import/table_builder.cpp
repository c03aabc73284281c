#include "io/import/table_builder.hpp"

#include <format>

#include "common/request_error.hpp"
#include "io/file_limits.hpp"
#include "io/text.hpp"

namespace quadscope::io {

table_builder::table_builder(const column_mapping& mapping, file_format format, std::int64_t max_items)
    : mapping_(mapping), max_items_(max_items) {
    const auto name = [&](std::size_t role) {
        return mapping.columns[role] ? std::optional(mapping.columns[role]->name) : std::nullopt;
    };
    report_.format = format;
    report_.columns = {name(column_role::x0), name(column_role::y0), name(column_role::x1),
                       name(column_role::y1), name(column_role::id), name(column_role::time)};
    report_.notes = mapping.notes;
    report_.preview = mapping.preview;
    report_.geographic = mapping.geographic;
    if (!mapping.has_ids()) return;
    report_.ids = mapping.uses_feature_ids ? id_source::features : id_source::column;
    interner_.emplace(names_);
}

template <class... Values>
void table_builder::reject(std::size_t row, std::format_string<Values...> reason, Values&&... values) {
    if (report_.rejections.size() < read_report::max_listed_rejections)
        report_.rejections.push_back({row, std::format(reason, std::forward<Values>(values)...)});
}

void table_builder::reserve(const row_batch& first, double file_fraction) {
    constexpr double headroom = 1.05;
    const double expected = static_cast<double>(first.rows.size()) * (file_fraction < 1 ? headroom / file_fraction : 1);
    const auto count = static_cast<std::size_t>(std::min(expected, static_cast<double>(max_items_)));
    geometry_.reserve(count);
    keys_.reserve(count);
    if (mapping_.columns[column_role::time]) times_.values.reserve(count);
    if (!interner_ || (mapping_.are_ids_required && mapping_.columns[column_role::time])) return;
    // Adds 4 bytes for each id, since sequential ids get longer.
    names_.reserve(count, count * (first.ids.get_text_bytes() / first.ids.size() + 4));
    interner_->reserve(count);
    if (!mapping_.are_ids_required) row_numbers_.reserve(count);
}

void table_builder::use_row_numbers(const std::string& reason) {
    interner_.reset();
    names_ = {};
    keys_ = std::move(row_numbers_);
    report_.ids = id_source::rows;
    report_.columns.id.reset();
    report_.notes.push_back(std::format("The ids are row numbers, because {}.", reason));
}

std::uint32_t table_builder::resolve_id(std::uint32_t row, std::string_view name, std::uint32_t hash) {
    if (!interner_) return row;
    if (name.empty()) {
        use_row_numbers(std::format("row {} has no id of 1 to {} bytes", row, max_id_bytes));
        return row;
    }
    const std::uint32_t name_index = interner_->intern(name, hash);
    const bool is_new = name_index == keys_.size();
    if (mapping_.are_ids_required) {
        if (is_new || mapping_.columns[column_role::time]) return name_index;
        reject(row, "the id \"{}\" is repeated, which needs the option time", truncate_for_message(name));
        return no_id;
    }
    if (is_new) {
        row_numbers_.push_back(row);
        return name_index;
    }
    use_row_numbers(std::format("row {} repeats the id \"{}\"", row, truncate_for_message(name)));
    return row;
}

void table_builder::add_row(const checked_row& row, std::string_view name) {
    const std::uint32_t number = row_offset_ + row.number;
    if (keys_.empty()) times_.holds_dates = row.is_date;
    if (row.is_date != times_.holds_dates)
        return reject(number, "the time is a {}, but earlier rows have {}s", row.is_date ? "date" : "number",
                      row.is_date ? "number" : "date");
    const std::uint32_t id = resolve_id(number, name, row.id_hash);
    if (id == no_id) return;
    if (static_cast<std::int64_t>(keys_.size()) >= max_items_)
        throw common::request_error(
            common::error_kind::result_too_large,
            std::format("the file has more than {} items, which is the limit here", max_items_));

    if (row.is_box) geometry_.convert_to_boxes();
    geometry_.push_back(row.bounds);
    keys_.push_back(id);
    if (mapping_.columns[column_role::time]) times_.values.push_back(row.time);
}

void table_builder::add(const row_batch& batch, double file_fraction) {
    if (keys_.empty() && !batch.rows.empty()) reserve(batch, file_fraction);
    constexpr std::size_t prefetch_distance = 16;
    for (std::size_t index = 0; index < batch.rows.size(); ++index) {
        if (interner_ && index + prefetch_distance < batch.rows.size())
            interner_->prefetch(batch.rows[index + prefetch_distance].id_hash);
        add_row(batch.rows[index], interner_ ? batch.ids[index] : std::string_view());
    }

    auto& rejections = report_.rejections;
    for (const auto& [row, reason] : batch.rejections) rejections.push_back({row_offset_ + row, reason});
    std::ranges::sort(rejections, {}, &rejection::row);
    rejections.resize(std::min(rejections.size(), read_report::max_listed_rejections));

    for (std::size_t note = 0; note < row_note_count; ++note) {
        if (notes_[note].row_count == 0) notes_[note].first_row = row_offset_ + batch.notes[note].first_row;
        notes_[note].row_count += batch.notes[note].row_count;
    }
    row_offset_ += batch.row_count;
    separator_detector_.add(batch.separator_detector);
    short_row_count_ += batch.short_row_count;
    has_out_of_range_row_ |= batch.has_out_of_range_row;
}

void table_builder::require_rows() const {
    if (report_.loaded > 0) return;
    if (report_.rejected == 0)
        throw_parse_error(report_.format == file_format::geojson ? "the file has no features"
                                                                 : "the file has no data rows");
    error_hints hints{.rejections = &report_};
    if (has_out_of_range_row_) {
        hints.options = {"geographic"};
        hints.choices = {{{"geographic", "false"}}};
    }
    const auto& [row, reason] = report_.rejections.front();
    throw_parse_error(std::format("no row could be loaded, of {}. Row {}: {}", report_.rejected, row, reason), hints);
}

void table_builder::append_row_notes() {
    // In the order of row_note.
    constexpr std::array<std::pair<std::string_view, std::string_view>, row_note_count> texts{{
        {"Rows with an unmatched quote", "Their quotes are read as text."},
        {"Rows with a quoted cell whose lines look like further rows",
         "Those lines are part of the cell. If they are rows, remove the unmatched quote."},
        {"Ids with an apostrophe that escapes them for a spreadsheet", "The apostrophe is removed."},
        {"Geometries with an edge of more than 180 degrees of longitude",
         "Such an edge does not cross ±180, as RFC 7946 specifies. If it should, give antimeridian=shortest."},
    }};
    for (std::size_t note = 0; note < row_note_count; ++note)
        if (const auto [row_count, first_row] = notes_[note]; row_count > 0)
            report_.notes.push_back(std::format("{}: {}, first in row {}. {}", texts[note].first, row_count, first_row,
                                                texts[note].second));
}

file_items table_builder::finish() {
    report_.loaded = keys_.size();
    report_.rejected = row_offset_ - report_.loaded;
    require_rows();
    if (const std::string_view number = separator_detector_.get_ambiguous_number();
        !mapping_.decimal && !number.empty())
        throw_parse_error(
            std::format("the number \"{}\" is ambiguous: its {} could mark decimals or thousands. Name the file's "
                        "decimal mark with the option decimal=comma or decimal=point",
                        number, number.find(',') == std::string_view::npos ? "point" : "comma"),
            {.options = {"decimal"}, .choices = {{{"decimal", "comma"}}, {{"decimal", "point"}}}});
    if (short_row_count_ > 0)
        report_.notes.push_back(
            std::format("Rows with fewer cells than the header: {}. The cells that they lack are taken to be the last.",
                        short_row_count_));
    append_row_notes();
    report_.boxes = geometry_.holds_boxes;
    const datasets::dataset items(std::move(geometry_), {std::move(keys_), std::move(names_)}, report_.geographic);
    return {times_.values.empty() ? items : items.with_times(std::move(times_)), std::move(report_)};
}

}  // namespace quadscope::io
