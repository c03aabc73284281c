#pragma once

#include <optional>

#include "common/rate_limiter.hpp"
#include "resources/server_metrics.hpp"
#include "rooms/room_interface.hpp"
#include "scenes/scene.hpp"
#include "streaming/ack_window.hpp"
#include "streaming/lod_controller.hpp"

namespace quadscope::streaming {

struct stream_settings {
    double fps = scenes::ticks_per_second;
    bool uses_acks = true;
};

struct frame_message {
    protocol::frame_header header;
    std::shared_ptr<const rooms::encoded_frame> encoded;
};

/// Sends frames to one viewer. It holds only the latest, until the frame rate, the ack window and the socket allow
/// sending it. Used only on the connection's thread.
class frame_stream : public std::enable_shared_from_this<frame_stream> {
public:
    /// `wake` is called when `take_frame` may return a frame.
    frame_stream(const std::shared_ptr<rooms::room_interface>& room, const stream_settings& settings,
                 common::event_loop& loop, resources::server_metrics& metrics, std::function<void()> wake);

    /// Always causes a frame to be sent.
    void set_viewport(const scenes::viewport& viewport, bool is_controller);
    void acknowledge_frame(std::uint32_t frame_number);

    /// Returns the frame to send now, if any, numbered `frame_number`. Drops a frame that `level` may not read.
    std::optional<frame_message> take_frame(std::uint32_t frame_number, auth::access_level level);

    /// Call this a few times a second.
    void check_timeouts(common::clock::time_point now);

private:
    void subscribe();
    void receive_frame(const std::shared_ptr<const rooms::encoded_frame>& frame);
    bool is_due(common::clock::time_point now) const;

    std::shared_ptr<rooms::room_interface> room_;
    rooms::room_interface::usage_guard usage_guard_;
    stream_settings settings_;
    common::event_loop& loop_;
    resources::server_metrics& metrics_;
    std::function<void()> wake_;

    scenes::viewport viewport_;
    bool is_controller_ = false;
    box<double> world_;
    std::optional<common::latest_value_channel<rooms::encoded_frame>::subscription> subscription_;
    /// A key is kept until its first frame arrives. Otherwise a continuous drag could change keys faster than they are
    /// encoded, and receive no frame.
    bool awaits_first_frame_ = false, needs_new_key_ = false;

    std::weak_ptr<const rooms::encoded_frame> last_received_;
    std::shared_ptr<const rooms::encoded_frame> pending_frame_;
    bool was_pending_frame_due_ = false, is_paused_ = false, has_timer_ = false;
    common::rate_limiter rate_limiter_;
    ack_window window_;
    lod_controller lod_;
};

}  // namespace quadscope::streaming
