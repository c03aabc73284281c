// A user's own points or boxes: from a file, or live from a program.
#pragma once

#include "scenes/data/data_state.hpp"
#include "scenes/planar/planar_scene.hpp"

namespace quadscope::scenes::data {

inline constexpr std::int64_t default_max_depth = 16;

scene_descriptor get_descriptor();

class data_scene final : public planar::planar_scene, public item_editor, public call_receiver {
public:
    explicit data_scene(const scene_quota& quota, data_contents contents = {},
                        const planar::playback_state& playback = {},
                        std::shared_ptr<const cached_index_state> cached_index = nullptr)
        : planar_scene(playback),
          quota_(quota),
          contents_(std::move(contents)),
          builder_(quota.thread_count),
          cached_index_(std::move(cached_index)) {}

    void configure(const json& params) override;
    void reset() override;
    std::size_t estimate_memory_bytes(unsigned snapshot_count) const override;
    std::shared_ptr<const scene_state> compute() override;
    /// Suggests a `max_depth` whenever the world has changed.
    json suggest_parameters() const override;

    item_editor* get_item_editor() override { return this; }
    void replace_items(const datasets::dataset& items, datasets::id_lookup lookup) override;
    void update_items(const datasets::dataset& changes) override;
    std::size_t remove_items(std::vector<datasets::item_id> removed_ids) override;

    call_receiver* get_call_receiver() override { return this; }
    /// `sim.seek` moves the playback position to the parameter `time`.
    json apply_call(std::string_view method, const protocol::param_reader& params) override;

private:
    bool is_geographic() const override { return contents_.items.is_geographic(); }

    void update_playback(const datasets::time_series& rows);
    std::shared_ptr<datasets::geometry_column> copy_geometry(const datasets::dataset& items);
    /// Throws request_error, which names `method`, if the scene plays a time series.
    datasets::id_lookup& get_id_lookup(std::string_view method);
    /// Runs `edit` on a copy of the items, and then stores the copy.
    void edit_items(std::function_ref<void(datasets::geometry_column&, datasets::id_column_editor&)> edit);

    scene_quota quota_;
    data_contents contents_;
    std::uint32_t capacity_ = 0, max_depth_ = 0;
    double speed_ = 1;
    std::optional<datasets::id_lookup> lookup_;  ///< Built on first use.
    common::object_pool<datasets::geometry_column> geometry_pool_;
    index_builder builder_;
    std::shared_ptr<const cached_index_state> cached_index_;
};

}  // namespace quadscope::scenes::data
