// Boxes that move a little on each tick, in a tree that is kept up to date and finds their collisions.
#pragma once

#include "scenes/planar/planar_scene.hpp"

namespace quadscope::scenes::boxes {

scene_descriptor get_descriptor();

std::unique_ptr<scene> make_scene(const planar::playback_state& playback, unsigned threads);

}  // namespace quadscope::scenes::boxes
