// The ways to get a configured scene: new, from a file, or forked. Each throws request_error.
#pragma once

#include "scenes/scene.hpp"

namespace quadscope::rooms {

using protocol::json;

struct scene_settings {
    const scenes::scene_descriptor* descriptor;
    json params;                        ///< A value for every parameter.
    json user_params = json::object();  ///< Those that a user has set, which the scene's suggestions leave unchanged.

    /// Returns these settings with a user's `changes`.
    scene_settings apply_user_changes(const json& changes, const scenes::scene_quota& quota) const;
    /// Returns these settings with the suggestions of `source`.
    scene_settings apply_suggestions(const scenes::scene& source, const scenes::scene_quota& quota) const;
};

scene_settings get_default_settings(const scenes::scene_descriptor& descriptor);

struct scene_setup {
    scene_setup(scene_settings initial_settings, std::unique_ptr<scenes::scene> new_scene);

    std::shared_ptr<const scene_settings> settings;
    std::unique_ptr<scenes::scene> instance;  ///< Configured by `settings`.
};

/// `changes` are a user's, to the default parameters.
scene_setup create_scene(const scenes::scene_descriptor& descriptor, const json& changes,
                         const scenes::scene_quota& quota);
/// Applies the parameters that the file determines or suggests to `base`, which is of the same scene.
scene_setup configure_loaded_scene(scenes::loaded_file& loaded, scene_settings base, const scenes::scene_quota& quota);

}  // namespace quadscope::rooms
