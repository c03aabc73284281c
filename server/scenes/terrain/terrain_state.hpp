#pragma once

#include "scenes/scene.hpp"
#include "scenes/scene_clock.hpp"
#include "scenes/terrain/visibility_result.hpp"

namespace quadscope::scenes::terrain {

inline constexpr std::array<std::uint32_t, 9> supported_sizes{17, 33, 65, 129, 257, 513, 1025, 2049, 4097};
inline constexpr std::uint32_t max_guest_size = 513, max_snapshot_size = 513;

/// The scene state that a fork copies, other than its parameters.
struct playback_state {
    scene_clock clock;
    std::optional<pose> manual_pose;  ///< In fractions of the side, so that the view stays when `size` changes.
    std::shared_ptr<const named_image> image;
    bool is_image_name_hidden = false;  ///< True in a copy that a watcher made.
};

class terrain_state final : public scene_state, public exportable {
public:
    terrain_state(std::shared_ptr<const visibility_result> visibility, playback_state playback, std::uint64_t step_ns);

    const std::shared_ptr<const named_image>& get_image() const { return playback_.image; }

    json get_description(bool is_controller) const override;
    json get_statistics() const override;
    void write_snapshot(protocol::json_writer& writer) const override;
    protocol::bytes encode_frame(const view_key& key, const room_status& status) const override;
    const exportable* get_exportable() const override { return this; }
    served_file export_file(std::string_view name, const query_parameters& params) const override;
    std::unique_ptr<scene> fork(const scene_quota& quota, bool is_for_watcher) const override;

private:
    std::shared_ptr<const visibility_result> visibility_;
    const heightmap& map_;
    playback_state playback_;
    std::uint64_t step_ns_;
};

}  // namespace quadscope::scenes::terrain
