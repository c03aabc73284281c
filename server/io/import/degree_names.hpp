// Column names that denote longitude and latitude.
#pragma once

#include <string_view>

namespace quadscope::io {

/// The whole names by which position columns are found without the options x and y.
inline constexpr std::string_view longitude_names[] = {"lon", "lng", "long", "longitude"};
inline constexpr std::string_view latitude_names[] = {"lat", "latitude"};

/// Whether the first name denotes a longitude and the second a latitude. Either each has such a word (`stop_lon`,
/// `decimalLatitude`), or the two differ only in it (`minlon` and `minlat`).
bool are_degree_names(std::string_view longitude_name, std::string_view latitude_name);

}  // namespace quadscope::io
