#include "io/import/column_mapping.hpp"

#include <format>

#include "io/import/degree_names.hpp"
#include "io/text.hpp"

namespace quadscope::io {
namespace {

using names_view = std::span<const std::string>;
using indices = std::vector<std::size_t>;

constexpr std::size_t max_name_matches = 4;  ///< Bounds the number of combinations if a column name repeats.

indices find_columns_ignore_case(names_view names, std::span<const std::string_view> accepted_names) {
    indices matches;
    for (std::size_t index = 0; index < names.size() && matches.size() < max_name_matches; ++index)
        if (is_one_of(names[index], accepted_names)) matches.push_back(index);
    return matches;
}

indices find_columns_ignore_case(names_view names, std::string_view name) {
    return find_columns_ignore_case(names, std::span(&name, 1));
}

/// Resolves an option's value. An exact match takes precedence, so that `x` and `X` can be distinguished.
indices find_columns(names_view names, std::string_view name) {
    name = trim(name);
    indices exact;
    for (std::size_t index = 0; index < names.size() && exact.size() < max_name_matches; ++index)
        if (names[index] == name) exact.push_back(index);
    return exact.empty() ? find_columns_ignore_case(names, name) : exact;
}

/// One coordinate's columns: one for points, and two for boxes.
struct axis {
    std::size_t low;
    std::optional<std::size_t> high;
};

using axes = std::vector<axis>;

axes make_point_axes(const indices& columns) {
    axes result;
    for (const std::size_t index : columns) result.push_back({index, std::nullopt});
    return result;
}

axes make_box_axes(const indices& lows, const indices& highs) {
    axes result;
    for (const std::size_t low : lows)
        for (const std::size_t high : highs) result.push_back({low, high});
    return result;
}

/// The option x or y names a column, or two with a comma between them.
axes resolve_axes(names_view names, std::string_view value) {
    const indices exact_matches = find_columns(names, value);
    const std::size_t comma = value.find(',');
    if (!exact_matches.empty() || comma == std::string_view::npos) return make_point_axes(exact_matches);
    return make_box_axes(find_columns(names, value.substr(0, comma)), find_columns(names, value.substr(comma + 1)));
}

struct position_columns {
    axis x, y;
};

std::vector<position_columns> find_position_columns(names_view names, const read_options& options) {
    std::vector<position_columns> matches;
    const auto combine = [&](const axes& default_x, const axes& default_y) {
        const axes xs = options.x ? resolve_axes(names, *options.x) : default_x;
        const axes ys = options.y ? resolve_axes(names, *options.y) : default_y;
        for (const axis& x : xs)
            for (const axis& y : ys)
                if (x.high.has_value() == y.high.has_value()) matches.push_back({x, y});
    };
    const auto find_by_name = [&](auto accepted_names) { return find_columns_ignore_case(names, accepted_names); };
    combine(make_point_axes(find_by_name("x")), make_point_axes(find_by_name("y")));
    if (options.x && options.y) return matches;
    combine(make_point_axes(find_by_name(std::span(longitude_names))),
            make_point_axes(find_by_name(std::span(latitude_names))));
    combine(make_box_axes(find_by_name("x0"), find_by_name("x1")),
            make_box_axes(find_by_name("y0"), find_by_name("y1")));
    return matches;
}

[[noreturn]] void throw_column_error(const std::string& reason, const table_preview& preview, error_hints hints) {
    hints.preview = &preview;
    throw_parse_error(preview.columns.empty()
                          ? reason + ". The file has no columns"
                          : std::format("{}. The columns are: {}", reason, format_name_list(preview.columns)),
                      hints);
}

std::string format_missing_column(std::string_view option, std::string_view name) {
    return std::format("the option {} names \"{}\", but the file has no such column", option,
                       truncate_for_message(name));
}

[[noreturn]] void throw_position_error(const table_preview& preview, const read_options& options,
                                       const std::vector<position_columns>& matches) {
    const names_view names = preview.columns;
    const auto format_axis = [&](const axis& selected) {
        return selected.high ? names[selected.low] + ',' + names[*selected.high] : names[selected.low];
    };
    error_hints hints{.options = {"x", "y"}};
    std::vector<std::string> settings;
    for (const auto& [x, y] : matches.empty() ? find_position_columns(names, {}) : matches) {
        if (resolve_axes(names, format_axis(x)).size() > 1 || resolve_axes(names, format_axis(y)).size() > 1) continue;
        hints.choices.push_back({{"x", format_axis(x)}, {"y", format_axis(y)}});
        settings.push_back(std::format("x={}&y={}", format_axis(x), format_axis(y)));
    }
    if (!matches.empty() && settings.empty())
        throw_column_error(
            "the position is ambiguous, because two columns have the same name. Rename one, or choose "
            "others with the options x and y",
            preview, hints);
    if (!matches.empty())
        throw_column_error(
            "the position is ambiguous, because more than one set of columns could hold it. Choose one "
            "with the options x and y: " +
                format_name_list(settings),
            preview, hints);
    if (options.x && resolve_axes(names, *options.x).empty())
        throw_column_error(format_missing_column("x", *options.x), preview, hints);
    if (options.y && resolve_axes(names, *options.y).empty())
        throw_column_error(format_missing_column("y", *options.y), preview, hints);
    if (options.x || options.y)
        throw_column_error(
            "the options x and y must name one column each, or for boxes two each, as in "
            "x=left,right&y=bottom,top",
            preview, hints);
    throw_column_error(
        "no columns are named x and y; lon and lat; or x0, y0, x1 and y1. Name the position's columns "
        "with the options x and y",
        preview, hints);
}

column require_column(const table_preview& preview, const std::string& option, const std::string& name) {
    const indices matches = find_columns(preview.columns, name);
    if (matches.empty()) throw_column_error(format_missing_column(option, name), preview, {.options = {option}});
    if (matches.size() > 1)
        throw_column_error(std::format("the option {} is ambiguous, because more than one column is named \"{}\"",
                                       option, truncate_for_message(name)),
                           preview, {.options = {option}});
    return {matches[0], preview.columns[matches[0]]};
}

}  // namespace

std::optional<std::size_t> find_x_column(names_view names, const read_options& options) {
    const auto matches = find_position_columns(names, options);
    return matches.empty() ? std::nullopt : std::optional(matches[0].x.low);
}

bool has_column(const table_preview& preview, std::string_view name) {
    return !find_columns(preview.columns, name).empty();
}

column_mapping map_id_and_time_columns(const table_preview& preview, const read_options& options) {
    column_mapping mapping{.are_ids_required = options.id.has_value(),
                           .decimal = options.decimal,
                           .antimeridian = options.antimeridian,
                           .preview = preview};
    if (options.time) mapping.columns[column_role::time] = require_column(preview, "time", *options.time);
    if (options.id) {
        mapping.columns[column_role::id] = require_column(preview, "id", *options.id);
    } else if (const indices matches = find_columns_ignore_case(preview.columns, "id"); matches.size() == 1) {
        mapping.columns[column_role::id] = column{matches[0], preview.columns[matches[0]]};
    } else if (!matches.empty()) {
        mapping.notes.emplace_back("More than one column is named id, so none is used. The option id chooses one.");
    }
    return mapping;
}

column_mapping map_columns(const table_preview& preview, const read_options& options) {
    const auto matches = find_position_columns(preview.columns, options);
    if (matches.size() != 1) throw_position_error(preview, options, matches);
    const auto& [x, y] = matches[0];

    column_mapping mapping = map_id_and_time_columns(preview, options);
    const auto assign_role = [&](std::size_t role, std::optional<std::size_t> index) {
        if (index) mapping.columns[role] = column{*index, preview.columns[*index]};
    };
    assign_role(column_role::x0, x.low);
    assign_role(column_role::y0, y.low);
    assign_role(column_role::x1, x.high);
    assign_role(column_role::y1, y.high);
    // Accepts both orders, since the options x and y are how a user corrects swapped column names.
    const auto are_degrees = [&](std::size_t x_index, std::size_t y_index) {
        const std::string &x_name = preview.columns[x_index], &y_name = preview.columns[y_index];
        return are_degree_names(x_name, y_name) || are_degree_names(y_name, x_name);
    };
    mapping.geographic =
        options.geographic.value_or(are_degrees(x.low, y.low) && (!x.high || !y.high || are_degrees(*x.high, *y.high)));
    const std::string& x_name = preview.columns[x.low];
    if (mapping.geographic && !options.geographic && !is_one_of(x_name, longitude_names) &&
        !is_one_of(x_name, latitude_names))
        mapping.notes.push_back(std::format(
            "The columns {} and {} are read as degrees, because of their names. For a plane, give geographic=false.",
            truncate_for_message(x_name), truncate_for_message(preview.columns[y.low])));
    return mapping;
}

}  // namespace quadscope::io
