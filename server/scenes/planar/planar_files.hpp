// The files that the 2D scenes serve.
#pragma once

#include <array>

#include "scenes/scene.hpp"

namespace quadscope::scenes::planar {

inline constexpr std::array<std::string_view, 2> file_names{"hits.csv", "leaves.geojson"};

/// `name` is one of `file_names`. Throws request_error.
served_file export_planar_file(const queries::queryable& items, std::string_view name, const query_parameters& params);

}  // namespace quadscope::scenes::planar
