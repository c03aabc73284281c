#include "io/import/json/geojson_feature.hpp"

#include <cmath>
#include <utility>

namespace quadscope::io {
namespace {

struct geometry_type {
    std::string_view name;
    int nesting_depth;
    bool is_connected;
};

constexpr geometry_type geometry_types[] = {{"Point", 1, false},          {"MultiPoint", 2, false},
                                            {"LineString", 2, true},      {"Polygon", 3, true},
                                            {"MultiLineString", 3, true}, {"MultiPolygon", 4, true}};

const geometry_type* find_geometry_type(std::string_view type) {
    for (const geometry_type& kind : geometry_types)
        if (equals_ignore_case(kind.name, type)) return &kind;
    return nullptr;
}

/// As in EPSG:4326, urn:ogc:def:crs:OGC:1.3:CRS84 or http://www.opengis.net/def/crs/EPSG/0/4326.
bool is_geographic_crs(std::string_view name) {
    // WGS 84, and the national systems within metres of it that maps are commonly published in.
    constexpr std::string_view codes[] = {"CRS84", "CRS84h", "CRS83", "84",   "WGS84", "4326", "4979", "4269", "4258",
                                          "4283",  "7844",   "4617",  "4674", "4612",  "6668", "4737", "4490", "4167"};
    return is_one_of(name.substr(name.find_last_of(":/") + 1), codes);
}

void find_crs_name(json_value& value, std::string& name) {
    if (!value.is_object()) {
        name = value.read_cell().text;
        return;
    }
    value.for_each_member([&](std::string_view key, json_value& child) {
        constexpr std::string_view keys[] = {"properties", "name", "code", "href"};
        is_one_of(key, keys) ? find_crs_name(child, name) : child.skip();
    });
}

}  // namespace

bool is_geojson_type(std::string_view type) {
    return equals_ignore_case(type, "Feature") || equals_ignore_case(type, "GeometryCollection") ||
           find_geometry_type(type) != nullptr;
}

std::optional<std::string> read_projected_crs(json_value& crs) {
    std::string name;
    find_crs_name(crs, name);
    return name.empty() || is_geographic_crs(name) ? std::nullopt : std::optional(name);
}

void feature_reader::record_error(std::string_view reason, std::string_view detail) {
    if (!error_.empty()) return;
    error_ = reason;
    error_detail_ = detail;
}

void feature_reader::end_path() {
    if (points_.size() > (paths_.empty() ? 0 : paths_.back().end)) paths_.push_back({points_.size(), true});
}

/// Returns the array nesting depth of the numbers in `array`, or 0 if it has no number.
int feature_reader::read_coordinates(json_value& array) {
    std::array<double, 2> position{};
    std::size_t number_count = 0;
    int nesting_depth = 0;
    array.for_each_element([&](json_value& element) {
        int element_depth = 1;
        if (element.is_array()) {
            element_depth += read_coordinates(element);
            if (element_depth == 1) return;
        } else if (const cell parsed_cell = element.read_cell(); number_count < position.size()) {
            const double value = parse_plain_number(parsed_cell.text);
            if (std::isnan(value)) record_error("a coordinate is not a finite number", parsed_cell.text);
            position[number_count++] = value;
        }
        if (nesting_depth != 0 && nesting_depth != element_depth) record_error("the coordinates are nested unevenly");
        nesting_depth = element_depth;
    });
    if (number_count == 1) record_error("a position has only one number");
    if (number_count == 2) points_.push_back({position[0], position[1]});
    if (nesting_depth == 2) end_path();
    return nesting_depth;
}

bool feature_reader::accept_shape_key(geometry& shape, bool is_exact) {
    return shape.shape_match.accept_key(is_exact, [&] {
        points_.resize(shape.start.point_count);
        paths_.resize(shape.start.path_count);
        is_box_ = shape.start.is_box;
        if (!shape.start.has_error) error_ = {};
        shape.nesting_depth.reset();
        shape.has_members = shape.has_geometry = false;
    });
}

void feature_reader::read_geometry_member(geometry& shape, std::string_view key, json_value& value) {
    if (equals_ignore_case(key, "type") && shape.type_match.accept_key(key == "type", [] {})) {
        shape.type = value.read_cell().text;
    } else if (equals_ignore_case(key, "coordinates") && value.is_array() &&
               accept_shape_key(shape, key == "coordinates")) {
        if (shape.nesting_depth) record_error("coordinates is given twice");
        shape.first_path = paths_.size();
        shape.nesting_depth = read_coordinates(value);
        end_path();
        shape.last_path = paths_.size();
    } else if (equals_ignore_case(key, "geometries") && value.is_array() &&
               accept_shape_key(shape, key == "geometries")) {
        shape.has_members = true;
        value.for_each_element([&](json_value& member) { read_geometry(member); });
    } else {
        value.skip();
    }
}

void feature_reader::finish_geometry(const geometry& shape) {
    const geometry_type* kind = find_geometry_type(shape.type);
    is_box_ |= kind == nullptr || kind->nesting_depth > 1;
    if (kind == nullptr) {
        if (shape.type.empty()) return record_error("the geometry has no type");
        if (!equals_ignore_case(shape.type, "GeometryCollection"))
            return record_error("the geometry's type is unknown", shape.type);
        if (shape.nesting_depth) record_error("a GeometryCollection can't have coordinates");
        return;
    }
    if (!shape.nesting_depth) return record_error("the geometry has no array of coordinates");
    if (shape.has_members || (*shape.nesting_depth != 0 && *shape.nesting_depth != kind->nesting_depth))
        return record_error("the coordinates are not nested as the geometry's type needs", shape.type);
    for (std::size_t index = shape.first_path; index < shape.last_path; ++index)
        paths_[index].is_connected = kind->is_connected;
}

void feature_reader::read_geometry(json_value& value) {
    if (!value.is_object()) {
        const cell parsed_cell = value.read_cell();
        const bool is_null = parsed_cell.type == cell::kind::json_literal && parsed_cell.text.empty();
        return record_error(is_null ? "the geometry is null" : "the geometry is not an object", parsed_cell.text);
    }
    geometry shape{.start = {points_.size(), paths_.size(), is_box_, !error_.empty()}};
    value.for_each_member([&](std::string_view key, json_value& child) { read_geometry_member(shape, key, child); });
    finish_geometry(shape);
}

void feature_reader::start() {
    cells_[column_role::id] = cells_[column_role::time] = {};
    root_geometry_ = {};
    id_match_ = properties_match_ = {};
    is_box_ = false;
    points_.clear();
    paths_.clear();
    error_ = {};
}

void feature_reader::read_member(std::string_view key, json_value& value) {
    const auto discard_properties = [&] {
        cells_[column_role::time] = {};
        if (!mapping_.uses_feature_ids) cells_[column_role::id] = {};
    };
    if (equals_ignore_case(key, "geometry") && accept_shape_key(root_geometry_, key == "geometry")) {
        if (std::exchange(root_geometry_.has_geometry, true)) record_error("geometry is given twice");
        read_geometry(value);
    } else if (equals_ignore_case(key, "properties") && value.is_object() &&
               (mapping_.columns[column_role::id] || mapping_.columns[column_role::time]) &&
               properties_match_.accept_key(key == "properties", discard_properties)) {
        value.for_each_member(
            [&](std::string_view name, json_value& child) { assign_mapped_cells(cells_, mapping_, name, child); });
    } else if (mapping_.uses_feature_ids && equals_ignore_case(key, "id") &&
               id_match_.accept_key(key == "id", [&] { cells_[column_role::id] = {}; })) {
        assign_cell(cells_[column_role::id], value.read_cell());
    } else {
        read_geometry_member(root_geometry_, key, value);
    }
}

void feature_reader::find_longitudes(box<double>& bounds, row_batch& batch) {
    if (bounds.x1 - bounds.x0 <= 180 && bounds.x0 >= -180 && bounds.x1 <= 180) return;
    longitude_bounds_.clear();
    std::size_t begin = 0;
    bool needs_note = false;
    for (const auto& [end, is_connected] : paths_) {
        const std::size_t step = is_connected ? end - begin : 1;
        for (; begin < end; begin += step) {
            const auto vertices = std::span(points_).subspan(begin, step);
            if (mapping_.antimeridian == antimeridian_rule::shortest) {
                longitude_bounds_.add_shortest_path(vertices);
            } else {
                longitude_bounds_.add_straight_path(vertices);
            }
            needs_note |= !mapping_.antimeridian && has_long_edge(vertices);
        }
    }
    if (needs_note) batch.add_note(row_note::long_edge);
    const auto [west, east] = longitude_bounds_.find_narrowest_range();
    bounds.x0 = west;
    bounds.x1 = east;
}

void feature_reader::finish(row_batch& batch) {
    const bool is_bare_geometry = root_geometry_.nesting_depth || root_geometry_.has_members;
    if (root_geometry_.has_geometry && is_bare_geometry)
        record_error("the feature has coordinates beside its geometry");
    if (!root_geometry_.has_geometry)
        is_bare_geometry ? finish_geometry(root_geometry_) : record_error("the feature has no geometry");
    if (points_.empty()) record_error("the geometry is empty");
    if (!error_.empty())
        return error_detail_.empty() ? batch.reject("{}", error_)
                                     : batch.reject("{}: \"{}\"", error_, truncate_for_message(error_detail_));

    box<double> bounds{points_[0].x, points_[0].y, points_[0].x, points_[0].y};
    for (const point<double>& vertex : points_) {
        if (mapping_.geographic && !batch.normalize_or_reject({vertex.x, vertex.y, vertex.x, vertex.y})) return;
        bounds = hull(bounds, {vertex.x, vertex.y, vertex.x, vertex.y});
    }
    if (mapping_.geographic) find_longitudes(bounds, batch);
    batch.add(bounds, is_box_, cells_);
}

void feature_reader::read(json_value& feature, row_batch& batch) {
    if (!feature.is_object()) {
        feature.skip();
        return batch.reject("the feature is not an object");
    }
    start();
    feature.for_each_member([&](std::string_view key, json_value& value) { read_member(key, value); });
    finish(batch);
}

}  // namespace quadscope::io
