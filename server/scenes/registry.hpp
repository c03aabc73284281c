#pragma once

#include <string_view>
#include <vector>

#include "protocol/rpc/param_reader.hpp"
#include "scenes/scene.hpp"

namespace quadscope::scenes {

/// The default scene is the first.
const std::vector<scene_descriptor>& list_scenes();
const std::vector<std::string_view>& list_scene_names();

/// Returns the descriptor named by the parameter `scene`. Throws request_error.
const scene_descriptor& read_scene(const protocol::param_reader& params);
/// `name` is one of list_scene_names().
const scene_descriptor& find_scene(std::string_view name);
/// Returns the scene that has `method` among its own calls, or null.
const scene_descriptor* find_scene_with_method(std::string_view method);
/// Returns the scene that loads `file`. Throws request_error if its format is unknown.
const scene_descriptor& find_scene_for_file(const io::input_file& file);
/// Returns the scene that `items.set` switches to.
const scene_descriptor& get_item_scene();

/// Estimates the memory that loading `file` allocates in addition to `file.bytes`, without parsing it. Throws
/// request_error.
std::size_t estimate_load_bytes(const io::input_file& file, std::int64_t max_items);

}  // namespace quadscope::scenes
