#include "scenes/rocks/rocks_scene.hpp"

#include "common/stopwatch.hpp"
#include "common/weak_cache.hpp"
#include "protocol/frames/rocks_frame.hpp"
#include "scenes/memory_estimate.hpp"
#include "scenes/rocks/animation_state.hpp"
#include "scenes/rocks/rock_meshes.hpp"
#include "scenes/scene_clock.hpp"

namespace quadscope::scenes::rocks {
namespace {

rock_parameters read_rock_parameters(const json& params) {
    // Adding zero converts -0 to 0, so that equal parameters have the same bytes and hash.
    return {params["seed"], params["cuts"], params["noise"].get<float>() + 0.0F, params["moss"].get<float>() + 0.0F};
}

std::shared_ptr<const rock_meshes> get_or_bake_meshes(const rock_parameters& key) {
    static common::weak_cache<rock_parameters, rock_meshes> cache;
    return cache.get_or_create(key, [&] { return std::make_shared<rock_meshes>(key); });
}

std::unique_ptr<scene> make_scene(const scene_clock& clock, std::shared_ptr<const rock_meshes> meshes);

class rocks_state final : public scene_state, public exportable {
public:
    rocks_state(const scene_clock& clock, std::shared_ptr<const rock_meshes> meshes)
        : scene_state({.world = {-plinth_radius, -plinth_radius, plinth_radius, plinth_radius},
                       .item_count = meshes->get_layout().rocks.size()}),
          clock_(clock),
          meshes_(std::move(meshes)) {}

    json get_statistics() const override {
        const auto animation = compute_animation_state(clock_.get_seconds());
        // A tick only moves the clock.
        return {{"rocks", summary.item_count},
                {"triangles", meshes_->get_layout().count_triangles()},
                {"bake_ms", common::to_microseconds(meshes_->get_bake_ns()) / 1000},
                {"large_rock", animation.large_rock},
                {"stage", animation.stage},
                {"step_us", 0},
                {"build_us", 0},
                {"query_us", 0}};
    }

    void write_snapshot(protocol::json_writer& writer) const override {
        auto rocks = json::array();
        for (const auto& [mesh, transform] : meshes_->get_layout().rocks) {
            rocks.push_back({{"large", rocks.size() < large_rock_count},
                             {"position", transform.position},
                             {"scale", transform.scale},
                             {"turn", transform.yaw},
                             {"radius", mesh.radius * transform.scale},
                             {"triangles", mesh.sphere->triangles.size()}});
        }
        writer.write_member("rocks", rocks);
    }

    protocol::bytes encode_frame(const view_key& /*key*/, const room_status& status) const override {
        const auto animation = compute_animation_state(clock_.get_seconds());
        return protocol::encode(protocol::rocks_frame{.paused = status.paused,
                                                      .tick = status.tick,
                                                      .tick_rate_tenths = status.get_tick_rate_tenths(),
                                                      .rocks = summary.item_count,
                                                      .triangles = meshes_->get_layout().count_triangles(),
                                                      .bake_ns = meshes_->get_bake_ns(),
                                                      .meshes = meshes_->get_version(),
                                                      .seconds = clock_.get_seconds(),
                                                      .large_rock = animation.large_rock,
                                                      .stage = animation.stage,
                                                      .morph = animation.morph});
    }

    std::unique_ptr<scene> fork(const scene_quota& /*quota*/, bool /*is_for_watcher*/) const override {
        return make_scene(clock_, meshes_);
    }

    const exportable* get_exportable() const override { return this; }
    served_file export_file(std::string_view name, const query_parameters& /*params*/) const override {
        return name == "rocks.bin" ? meshes_->get_mesh_file() : meshes_->get_glb_file();
    }

private:
    scene_clock clock_;
    std::shared_ptr<const rock_meshes> meshes_;
};

class rocks_scene final : public scene {
public:
    rocks_scene(const scene_clock& clock, std::shared_ptr<const rock_meshes> meshes)
        : clock_(clock), meshes_(std::move(meshes)) {}

    void configure(const json& params) override {
        parameters_ = read_rock_parameters(params);
        clock_.set_speed(params["speed"]);
    }

    void reset() override { clock_.reset(); }
    void advance(std::uint64_t ticks) override { clock_.advance(ticks); }

    std::size_t estimate_memory_bytes(unsigned /*snapshot_count*/) const override {
        return scene_overhead_bytes + rock_meshes::estimate_memory_bytes(parameters_.seed);
    }

    void prepare() override {
        if (!meshes_ || meshes_->get_parameters() != parameters_) meshes_ = get_or_bake_meshes(parameters_);
    }

    std::shared_ptr<const scene_state> compute() override {
        prepare();
        return std::make_shared<rocks_state>(clock_, meshes_);
    }

private:
    rock_parameters parameters_;
    scene_clock clock_;
    std::shared_ptr<const rock_meshes> meshes_;
};

std::unique_ptr<scene> make_scene(const scene_clock& clock, std::shared_ptr<const rock_meshes> meshes) {
    return std::make_unique<rocks_scene>(clock, std::move(meshes));
}

}  // namespace

scene_descriptor get_descriptor() {
    constexpr std::string_view name = "rocks";
    return {.name = name,
            .id = protocol::scene_id::rocks,
            .parameters = parameter_table(name, {{"cuts", "Cuts", integer_param{5, 0, max_cuts}},
                                                 {"noise", "Roughness", number_param{1, 0, max_noise}},
                                                 {"moss", "Moss", number_param{0.6, 0, 1}}}),
            .make = [](const scene_quota& /*quota*/) { return make_scene({}, nullptr); },
            .is_slow_to_prepare = true,
            .file_names = {"rocks.bin", "rocks.glb"}};
}

}  // namespace quadscope::scenes::rocks
