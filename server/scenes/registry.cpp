#include "scenes/registry.hpp"

#include <algorithm>
#include <ranges>

#include "scenes/boxes/boxes_scene.hpp"
#include "scenes/data/data_scene.hpp"
#include "scenes/points/points_scene.hpp"
#include "scenes/rocks/rocks_scene.hpp"
#include "scenes/terrain/terrain_scene.hpp"

namespace quadscope::scenes {

const std::vector<scene_descriptor>& list_scenes() {
    static const std::vector<scene_descriptor> descriptors{
        points::get_descriptor(), boxes::get_descriptor(), terrain::get_descriptor(),
        rocks::get_descriptor(),  data::get_descriptor(),
    };
    return descriptors;
}

const std::vector<std::string_view>& list_scene_names() {
    static const auto names =
        list_scenes() | std::views::transform(&scene_descriptor::name) | std::ranges::to<std::vector>();
    return names;
}

const scene_descriptor& read_scene(const protocol::param_reader& params) {
    return find_scene(params.get_choice("scene", list_scene_names()));
}

const scene_descriptor& find_scene(std::string_view name) {
    return *std::ranges::find(list_scenes(), name, &scene_descriptor::name);
}

const scene_descriptor* find_scene_with_method(std::string_view method) {
    const auto found = std::ranges::find_if(
        list_scenes(), [&](const auto& descriptor) { return std::ranges::contains(descriptor.methods, method); });
    return found == list_scenes().end() ? nullptr : &*found;
}

const scene_descriptor& find_scene_for_file(const io::input_file& file) {
    const auto format = io::detect_format(file);
    return *std::ranges::find_if(
        list_scenes(), [&](const auto& descriptor) { return std::ranges::contains(descriptor.file_formats, format); });
}

const scene_descriptor& get_item_scene() {
    return find_scene("data");
}

}  // namespace quadscope::scenes
