// Turns one GeoJSON feature or geometry into a row. Members may come in any order.
#pragma once

#include <utility>
#include <vector>

#include "io/import/json/json_cursor.hpp"
#include "io/import/json/longitude_bounds.hpp"

namespace quadscope::io {

bool is_geojson_type(std::string_view type);

/// Returns the CRS name in the member `crs`, unless that is a longitude and latitude system.
std::optional<std::string> read_projected_crs(json_value& crs);

class feature_reader {
public:
    explicit feature_reader(const column_mapping& mapping) : mapping_(mapping) {}

    void start();
    void read_member(std::string_view key, json_value& value);
    void finish(row_batch& batch);

    /// Calls `start`, `read_member` for each member of `feature`, and `finish`.
    void read(json_value& feature, row_batch& batch);

private:
    /// RFC 7946's member names are case-sensitive. A name in another case, such as `Type`, is used only if the object
    /// lacks the exact one; otherwise it is a foreign member. This tracks one name in one object.
    class member_match {
    public:
        /// Whether to read a member that has the name, in another case unless `is_exact`. Calls `discard` if it
        /// supersedes members that were read before.
        template <class Discard>
        bool accept_key(bool is_exact, Discard&& discard) {
            if (!is_exact) return has_other_case_ = !has_exact_;
            if (std::exchange(has_other_case_, false)) discard();
            return has_exact_ = true;
        }

    private:
        bool has_exact_ = false, has_other_case_ = false;
    };

    /// The reader's state at the start of an object.
    struct checkpoint {
        std::size_t point_count = 0, path_count = 0;
        bool is_box = false, has_error = false;
    };

    struct geometry {
        checkpoint start;
        member_match type_match;
        member_match shape_match;  ///< One for `geometry`, `coordinates` and `geometries`, which exclude each other.
        std::string_view type;
        std::size_t first_path = 0, last_path = 0;  ///< The range of `paths_` from this `coordinates`.
        std::optional<int> nesting_depth;           ///< Of the numbers in `coordinates`; 0 if there are none.
        bool has_members = false;
        bool has_geometry = false;  ///< Whether the object is a feature with the member `geometry`.
    };

    /// A range of `points_`. They are connected by edges, except in a MultiPoint.
    struct path {
        std::size_t end;
        bool is_connected;
    };

    void read_geometry(json_value& value);
    void read_geometry_member(geometry& shape, std::string_view key, json_value& value);
    bool accept_shape_key(geometry& shape, bool is_exact);
    void finish_geometry(const geometry& shape);
    int read_coordinates(json_value& array);
    void end_path();
    void record_error(std::string_view reason, std::string_view detail = {});
    void find_longitudes(box<double>& bounds, row_batch& batch);

    const column_mapping& mapping_;
    row_cells cells_;
    geometry root_geometry_;  ///< The row's own object, which may be a bare geometry instead of a feature.
    member_match id_match_, properties_match_;
    bool is_box_ = false;
    std::vector<point<double>> points_;
    std::vector<path> paths_;
    longitude_bounds_builder longitude_bounds_;
    std::string_view error_, error_detail_;  ///< The first error in the row.
};

}  // namespace quadscope::io
