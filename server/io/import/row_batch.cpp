#include "io/import/row_batch.hpp"

#include <cmath>

#include "datasets/coordinates.hpp"
#include "datasets/id_hash.hpp"
#include "io/file_limits.hpp"
#include "io/import/iso_time.hpp"
#include "io/text.hpp"

namespace quadscope::io {

void row_batch::clear() {
    row_count = 0;
    rows.clear();
    ids.clear();
    rejections.clear();
    separator_detector = {};
    short_row_count = 0;
    has_out_of_range_row = false;
    notes = {};
}

double row_batch::parse_cell_number(const cell& input_cell, decimal_separator_detector& detector) const {
    if (input_cell.type == cell::kind::text) return parse_number(input_cell.text, mapping_.decimal, detector);
    return parse_plain_number(input_cell.text);
}

void row_batch::reject_cell(std::size_t role, const cell& input_cell, std::string_view expected) {
    if (!can_list_rejection()) return reject("");
    const std::string name = mapping_.columns[role] ? truncate_for_message(mapping_.columns[role]->name) : "id";
    if (input_cell.type == cell::kind::missing) return reject("{} is missing", name);
    if (input_cell.type == cell::kind::repeated) return reject("{} is given twice", name);
    if (input_cell.type == cell::kind::json_container)
        return reject("{} must be {}, got an array or object", name, expected);
    if (input_cell.text.empty()) return reject("{} is empty", name);
    reject("{} must be {}, got \"{}\"", name, expected, truncate_for_message(input_cell.text));
}

std::optional<box<double>> row_batch::normalize_or_reject(const box<double>& bounds) {
    using datasets::bounds_error;
    const auto normalized = datasets::normalize_bounds(bounds, mapping_.geographic);
    if (normalized) return *normalized;
    const auto reject_range = [&](std::string_view name, double low, double high, double limit) {
        has_out_of_range_row = true;
        reject("{} {} is beyond ±{}. Are the columns swapped? If these are not degrees, give geographic=false", name,
               std::abs(low) > limit ? low : high, limit);
    };
    switch (normalized.error()) {
        case bounds_error::y_order:
            reject("y0 is {}, which is above y1, {}", bounds.y0, bounds.y1);
            break;
        case bounds_error::x_order:
            reject("x0 is {}, which is above x1, {}. A box across ±180 needs geographic=true", bounds.x0, bounds.x1);
            break;
        case bounds_error::latitude_range:
            reject_range("latitude", bounds.y0, bounds.y1, datasets::max_latitude);
            break;
        case bounds_error::longitude_range:
            reject_range("longitude", bounds.x0, bounds.x1, datasets::max_input_longitude);
            break;
    }
    return std::nullopt;
}

void row_batch::add(const row_cells& cells) {
    const bool is_box = mapping_.columns[column_role::x1].has_value();
    std::array<double, 4> values{};
    for (std::size_t role = column_role::x0; role <= (is_box ? column_role::y1 : column_role::y0); ++role) {
        values[role] = parse_cell_number(cells[role], mapping_.geographic ? degree_detector_ : separator_detector);
        if (std::isnan(values[role])) return reject_cell(role, cells[role], "a finite number");
    }
    const box<double> bounds{values[column_role::x0], values[column_role::y0],
                             values[is_box ? column_role::x1 : column_role::x0],
                             values[is_box ? column_role::y1 : column_role::y0]};
    if (const auto normalized = normalize_or_reject(bounds)) add(*normalized, is_box, cells);
}

void row_batch::add(const box<double>& bounds, bool is_box, const row_cells& cells) {
    double time = 0;
    bool is_date = false;
    if (mapping_.columns[column_role::time]) {
        const cell& input_cell = cells[column_role::time];
        // A text of only digits is a number, even if it is also a valid date without dashes.
        const auto date =
            std::ranges::all_of(input_cell.text, is_digit) ? std::nullopt : parse_iso_time(input_cell.text);
        is_date = date.has_value();
        time = date ? *date : parse_cell_number(input_cell, separator_detector);
        if (std::isnan(time))
            return reject_cell(column_role::time, input_cell,
                               "a number or an ISO 8601 date such as 2024-01-31T09:30:00Z");
    }
    std::uint32_t hash = 0;
    if (mapping_.has_ids()) {
        const cell& input_cell = cells[column_role::id];
        const bool is_too_long = input_cell.text.size() > max_id_bytes;
        if (mapping_.are_ids_required && is_too_long)
            return reject("the id has {} bytes, and the limit is {}", input_cell.text.size(), max_id_bytes);
        if (mapping_.are_ids_required && input_cell.text.empty())
            return reject_cell(column_role::id, input_cell, "a string or a number");
        ids.push_back(is_too_long ? std::string_view() : input_cell.text);
        hash = datasets::id_hash(input_cell.text);
    }
    rows.emplace_back() = {
        .bounds = bounds, .time = time, .number = row_count++, .id_hash = hash, .is_box = is_box, .is_date = is_date};
}

}  // namespace quadscope::io
