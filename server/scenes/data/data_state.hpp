#pragma once

#include <mutex>
#include <unordered_map>

#include "protocol/frames/data_frame.hpp"
#include "scenes/data/data_contents.hpp"
#include "scenes/data/data_index.hpp"
#include "scenes/planar/planar_state.hpp"

namespace quadscope::scenes::data {

/// An index, the room's query on it, and a cache of the frames built from them. All ticks between two changes share one
/// instance.
class cached_index_state {
public:
    static constexpr std::size_t max_cached_frames = 16;
    /// The limit on the total cells of frames whose key is not common. The newest frame is cached even if it alone
    /// exceeds it.
    static constexpr std::size_t max_uncommon_cell_count = 250'000;

    cached_index_state(data_index built, const std::optional<query_shape>& shape);

    const data_index index;
    const std::optional<queries::evaluated_query> query;

    /// Returns the cached frame for `key`, or caches the result of `build_uncached`. Thread-safe.
    std::shared_ptr<const protocol::data_frame> get_or_build_frame(
        const view_key& key, std::function_ref<protocol::data_frame()> build_uncached) const;

private:
    mutable std::mutex mutex_;
    mutable std::unordered_map<view_key, std::shared_ptr<const protocol::data_frame>, view_key_hash> frames_;
};

class data_state final : public planar::planar_state {
public:
    data_state(data_contents contents, std::shared_ptr<const cached_index_state> cached_index,
               const planar::playback_state& playback);

    json get_description(bool is_controller) const override;
    json get_statistics() const override;
    queries::pair_list list_pairs(std::size_t limit) const override;
    protocol::bytes encode_frame(const view_key& key, const room_status& status) const override;
    std::unique_ptr<scene> fork(const scene_quota& quota, bool is_for_watcher) const override;

private:
    protocol::data_frame build_uncached_frame(const view_key& key) const;

    data_contents contents_;
    std::shared_ptr<const cached_index_state> cached_index_;
};

}  // namespace quadscope::scenes::data
