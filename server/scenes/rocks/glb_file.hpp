#pragma once

#include <string>

#include "scenes/rocks/rock_layout.hpp"

namespace quadscope::scenes::rocks {

/// Binary glTF, laid out as protocol/rocks.md says.
std::string encode_glb(const rock_layout& layout);

}  // namespace quadscope::scenes::rocks
