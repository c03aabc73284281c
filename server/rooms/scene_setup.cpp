#include "rooms/scene_setup.hpp"

namespace quadscope::rooms {

scene_settings scene_settings::apply_user_changes(const json& changes, const scenes::scene_quota& quota) const {
    scene_settings result{descriptor, descriptor->parameters.apply_changes(params, changes, quota), user_params};
    result.user_params.update(changes);
    return result;
}

scene_settings scene_settings::apply_suggestions(const scenes::scene& source, const scenes::scene_quota& quota) const {
    auto changes = source.suggest_parameters();
    std::erase_if(changes.get_ref<json::object_t&>(),
                  [&](const auto& entry) { return user_params.contains(entry.first); });
    return {descriptor, descriptor->parameters.apply_changes(params, changes, quota), user_params};
}

scene_settings get_default_settings(const scenes::scene_descriptor& descriptor) {
    return {&descriptor, descriptor.parameters.get_defaults()};
}

scene_setup::scene_setup(scene_settings initial_settings, std::unique_ptr<scenes::scene> new_scene)
    : settings(std::make_shared<const scene_settings>(std::move(initial_settings))), instance(std::move(new_scene)) {
    instance->configure(settings->params);
}

scene_setup create_scene(const scenes::scene_descriptor& descriptor, const json& changes,
                         const scenes::scene_quota& quota) {
    return {get_default_settings(descriptor).apply_user_changes(changes, quota), descriptor.make(quota)};
}

scene_setup configure_loaded_scene(scenes::loaded_file& loaded, scene_settings base, const scenes::scene_quota& quota) {
    base.params = base.descriptor->parameters.apply_changes(base.params, loaded.params, quota);
    auto settings = base.apply_suggestions(*loaded.instance, quota);
    return {std::move(settings), std::move(loaded.instance)};
}

}  // namespace quadscope::rooms
