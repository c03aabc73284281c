#include "relay/edge/remote_room.hpp"

namespace quadscope::relay {

rooms::world_info remote_room::get_world_info() const {
    const std::scoped_lock lock(mutex_);
    return world_info_;
}

void remote_room::update_world_info(const json& head) {
    if (!head.contains("world_info")) return;
    const auto info = decode_world_info(head["world_info"]);
    const std::scoped_lock lock(mutex_);
    world_info_ = info;
    shows_user_data_ = info.shows_user_data;
}

void remote_room::subscribe_to_changes() {
    const std::scoped_lock lock(mutex_);
    schedule_usage_report();
}

std::shared_ptr<common::latest_value_channel<rooms::encoded_frame>> remote_room::get_frame_channel(
    const scenes::view_key& key, bool is_controller) {
    is_controller = is_controller && !key.is_common();
    const std::scoped_lock lock(mutex_);
    auto& channels = channels_[is_controller ? 1 : 0];
    if (channels.size() > channel_cleanup_threshold_) {
        std::erase_if(channels, [](const auto& entry) { return entry.second.expired(); });
        channel_cleanup_threshold_ = 2 * std::max(channels_[0].size(), channels_[1].size()) + 64;
    }
    auto subscribed_channel = channels[key].lock();
    if (!subscribed_channel) {
        channels[key] = subscribed_channel = std::make_shared<frame_subscription>(origin_);
        const auto on_frame = [frames = subscribed_channel->frames](const message* received) {
            if (received == nullptr) return;
            const auto frame = decode_frame_message(*received);
            frames->publish(frame, /*is_transient=*/!frame->is_paused);
        };
        origin_.get_event_loop().post([&origin = origin_, id = subscribed_channel->subscription.id, room = id_, key,
                                       is_controller, on_frame] {
            origin.subscribe(
                id, {{"op", "frames"}, {"room", room}, {"key", encode_view_key(key)}, {"controller", is_controller}},
                on_frame);
        });
    }
    return {subscribed_channel, subscribed_channel->frames.get()};
}

std::shared_ptr<const rooms::stats_update> remote_room::get_stats_update() const {
    const std::scoped_lock lock(mutex_);
    return stats_;
}

void remote_room::record_activity() {
    const std::scoped_lock lock(mutex_);
    has_activity_ = true;
    schedule_usage_report();
}

void remote_room::add_usage(usage_type usage, int difference) {
    if (usage == usage_type::stream) metrics_.viewers.Increment(difference);
    const std::scoped_lock lock(mutex_);
    usage_counts_[static_cast<std::size_t>(usage)] += difference;
    schedule_usage_report();
}

void remote_room::schedule_usage_report() {
    if (!std::exchange(is_report_scheduled_, true))
        origin_.get_event_loop().post(common::bind_weak(weak_from_this(), &remote_room::report_usage));
}

void remote_room::report_usage() {
    std::unique_lock lock(mutex_);
    is_report_scheduled_ = false;
    json head{{"op", "report_usage"}, {"room", id_}};
    for (std::size_t usage = 0; usage < usage_type_count; ++usage)
        head[usage_field_names[usage]] = usage_counts_[usage];
    if (std::exchange(has_activity_, false)) head["has_activity"] = true;
    const bool needs_stats = usage_counts_[static_cast<std::size_t>(usage_type::subscription)] > 0;
    if (!needs_stats) stats_.reset();
    lock.unlock();

    const auto bind_handler = [weak = weak_from_this()](auto member) {
        return [weak, member](message* received) {
            if (const auto self = weak.lock()) std::invoke(member, *self, received);
        };
    };
    if (!usage_subscription_) usage_subscription_.emplace(origin_);
    origin_.subscribe(usage_subscription_->id, std::move(head), bind_handler(&remote_room::on_notification));
    if (!needs_stats) {
        stats_subscription_.reset();
    } else if (!stats_subscription_) {
        origin_.subscribe(stats_subscription_.emplace(origin_).id, {{"op", "stats"}, {"room", id_}},
                          bind_handler(&remote_room::on_stats));
    }
}

void remote_room::on_notification(const message* received) {
    if (received != nullptr) {
        update_world_info(received->head);
        if (!received->body.empty()) get_notification_channel()->publish(decode_notification(*received));
        return;
    }
    const auto text =
        protocol::format_notification("origin.lost", protocol::to_text({{"message", get_health_error().value_or("")}}));
    get_notification_channel()->publish(
        std::make_shared<const rooms::room_notification>(rooms::room_notification{text, text}));
}

void remote_room::on_stats(const message* received) {
    const std::scoped_lock lock(mutex_);
    const bool is_subscribed = received != nullptr && stats_subscription_;
    stats_ = is_subscribed ? decode_stats(*received) : nullptr;
}

}  // namespace quadscope::relay
