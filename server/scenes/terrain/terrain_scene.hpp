#pragma once

#include "common/object_pool.hpp"
#include "scenes/terrain/terrain_state.hpp"

namespace quadscope::scenes::terrain {

class terrain_scene final : public scene, public call_receiver {
public:
    terrain_scene(playback_state playback, unsigned threads) : playback_(std::move(playback)), threads_(threads) {}

    void configure(const json& params) override;
    void reset() override;
    void advance(std::uint64_t ticks) override { playback_.clock.advance(ticks); }
    /// If `camera_pose` is empty, the camera follows `camera_path_`.
    void set_camera(const std::optional<pose>& camera_pose);

    std::size_t estimate_memory_bytes(unsigned snapshot_count) const override;
    void prepare() override { requested_.map = heightmap::get_or_create(source_, threads_); }
    std::shared_ptr<const scene_state> compute() override;

    call_receiver* get_call_receiver() override { return this; }
    json apply_call(std::string_view method, const protocol::param_reader& params) override;

private:
    /// Gets or creates the heightmap of `source_`, and builds `camera_path_`.
    void load_heightmap();

    playback_state playback_;
    unsigned threads_;
    heightmap_source source_;
    std::uint32_t path_seed_ = 0;
    std::optional<camera_path> camera_path_;  ///< Absent from a change of `source_` or `path_seed_` until `compute`.
    visibility_inputs requested_;
    common::object_pool<visibility_result> pool_;
    std::shared_ptr<const visibility_result> latest_;
};

scene_descriptor get_descriptor();

}  // namespace quadscope::scenes::terrain
