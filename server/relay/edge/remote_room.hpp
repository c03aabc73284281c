#pragma once

#include <unordered_map>

#include "relay/edge/origin_connection.hpp"

namespace quadscope::relay {

/// The edge's proxy for a room of the origin. All viewers of the edge share its subscriptions.
class remote_room final : public rooms::room_interface, public std::enable_shared_from_this<remote_room> {
public:
    remote_room(std::string id, origin_connection& origin, resources::server_metrics& metrics)
        : id_(std::move(id)), origin_(origin), metrics_(metrics) {}

    const std::string& get_id() const override { return id_; }
    rooms::world_info get_world_info() const override;
    std::optional<std::string> get_health_error() const override { return origin_.get_health_error(); }
    std::shared_ptr<common::latest_value_channel<rooms::encoded_frame>> get_frame_channel(const scenes::view_key& key,
                                                                                          bool is_controller) override;
    std::shared_ptr<const rooms::stats_update> get_stats_update() const override;
    void record_activity() override;

    /// Stores `head["world_info"]`, if present.
    void update_world_info(const json& head);
    /// Keeps `world_info_` up to date from now on, even while the room has no viewer on this edge.
    void subscribe_to_changes();

private:
    /// The frames of one view key. The subscription ends when the last viewer releases it.
    struct frame_subscription {
        explicit frame_subscription(origin_connection& origin) : subscription(origin) {}

        const std::shared_ptr<common::latest_value_channel<rooms::encoded_frame>> frames =
            std::make_shared<common::latest_value_channel<rooms::encoded_frame>>();
        origin_connection::subscription_handle subscription;
    };

    void add_usage(usage_type usage, int difference) override;
    /// The caller must hold `mutex_`.
    void schedule_usage_report();
    void report_usage();
    void on_notification(const message* received);
    void on_stats(const message* received);

    const std::string id_;
    origin_connection& origin_;
    resources::server_metrics& metrics_;
    std::optional<origin_connection::subscription_handle> usage_subscription_,
        stats_subscription_;  ///< Only on the event loop.

    mutable std::mutex mutex_;
    rooms::world_info world_info_;
    std::shared_ptr<const rooms::stats_update> stats_;
    std::array<int, usage_type_count> usage_counts_{};
    bool has_activity_ = false, is_report_scheduled_ = false;
    /// Index 0 is for watchers and 1 for controllers, since the origin encodes their frames on different threads.
    std::array<std::unordered_map<scenes::view_key, std::weak_ptr<frame_subscription>, scenes::view_key_hash>, 2>
        channels_;
    std::size_t channel_cleanup_threshold_ = 0;
};

}  // namespace quadscope::relay
