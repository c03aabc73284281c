#pragma once

#include <string>

#include "scenes/rocks/rock_layout.hpp"

namespace quadscope::scenes::rocks {

/// The page's `rocks.bin`, as protocol/rocks.md specifies it. `version` is the frames' `meshes`.
std::string encode_meshes(const rock_layout& layout, std::uint32_t version);

}  // namespace quadscope::scenes::rocks
