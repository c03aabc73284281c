// Two rotating swarms and linearly moving points. The index is rebuilt on every tick.
#pragma once

#include "scenes/planar/planar_scene.hpp"

namespace quadscope::scenes::points {

scene_descriptor get_descriptor();

std::unique_ptr<scene> make_scene(const planar::playback_state& playback, unsigned threads);

}  // namespace quadscope::scenes::points
