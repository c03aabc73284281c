#pragma once

#include "scenes/scene.hpp"

namespace quadscope::scenes::rocks {

scene_descriptor get_descriptor();

}  // namespace quadscope::scenes::rocks
