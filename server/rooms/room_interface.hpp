#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "auth/access_policy.hpp"
#include "common/latest_value_channel.hpp"
#include "protocol/frames/bit_stream.hpp"
#include "protocol/frames/frame_header.hpp"
#include "scenes/view_key.hpp"

namespace quadscope::rooms {

inline constexpr std::string_view main_room_id = "main";

/// A frame without its header, shared by all viewers of one key.
struct encoded_frame {
    protocol::scene_id scene;
    double time_ms;
    bool is_paused;
    box<double> world;
    protocol::bytes body;
    bool shows_user_data = false;
};

/// A notification about a room, serialized once for all recipients.
struct room_notification {
    std::string for_watchers, for_controllers;
    bool shows_user_data = false;
};

/// The notification `stats`.
struct stats_update {
    std::string text;
    bool shows_user_data = false;
};

/// The room properties that a connection needs to validate a view and to create a link.
struct world_info {
    box<double> world{0, 0, 1, 1};
    bool is_geographic = false;
    bool shows_user_data = false;
    std::string link_token;  ///< Empty if a link needs none. Send it only to clients that may read the room.
};

/// A room, either run by this process or proxied by an edge. Thread-safe.
class room_interface {
public:
    virtual ~room_interface() = default;

    virtual const std::string& get_id() const = 0;
    virtual world_info get_world_info() const = 0;
    /// The same as in `get_world_info`, without a lock. It can change, so each frame and notification has its own flag.
    bool shows_user_data() const { return shows_user_data_; }
    /// Whether the room has been deleted or has expired. An edge reports that in `auth_context::state` instead.
    virtual bool has_ended() const { return false; }
    /// Returns an error message if the room is unhealthy.
    virtual std::optional<std::string> get_health_error() const = 0;

    /// Frames for `key` are encoded for as long as a pointer to the returned channel exists.
    virtual std::shared_ptr<common::latest_value_channel<encoded_frame>> get_frame_channel(const scenes::view_key& key,
                                                                                           bool is_controller) = 0;
    const std::shared_ptr<common::latest_value_channel<room_notification>>& get_notification_channel() const {
        return notification_channel_;
    }
    /// Requires a `usage_guard` of type `subscription`. May return null shortly after the first one is created.
    virtual std::shared_ptr<const stats_update> get_stats_update() const = 0;

    /// Keeps the room ticking for `suspend_delay`.
    virtual void record_activity() = 0;

    enum class usage_type : std::uint8_t { connection, subscription, stream };
    static constexpr std::size_t usage_type_count = 3;

    /// Prevents the room's expiry. The types `subscription` and `stream` also keep it ticking.
    class usage_guard {
    public:
        usage_guard(std::shared_ptr<room_interface> room, usage_type type, int count = 1)
            : room_(std::move(room)), type_(type) {
            set_count(count);
        }
        usage_guard(const usage_guard&) = delete;
        usage_guard& operator=(const usage_guard&) = delete;
        ~usage_guard() { set_count(0); }

        /// One guard represents all of an edge's viewers.
        void set_count(int count) {
            if (count != count_) room_->add_usage(type_, count - std::exchange(count_, count));
        }

    private:
        std::shared_ptr<room_interface> room_;
        usage_type type_;
        int count_ = 0;
    };

protected:
    std::atomic<bool> shows_user_data_ = false;

private:
    virtual void add_usage(usage_type type, int delta) = 0;

    const std::shared_ptr<common::latest_value_channel<room_notification>> notification_channel_ =
        std::make_shared<common::latest_value_channel<room_notification>>();
};

}  // namespace quadscope::rooms
