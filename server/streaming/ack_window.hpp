#pragma once

#include <cstdint>
#include <vector>

#include "common/clock.hpp"

namespace quadscope::streaming {

/// Limits a viewer's unacknowledged frames. The window grows while the round-trip time (RTT) stays near its minimum, so
/// a distant viewer gets the full frame rate. When frames queue up, it shrinks to the viewer's throughput times the
/// minimum RTT plus `slack_seconds`, which bounds a slow viewer's latency.
class ack_window {
public:
    explicit ack_window(double fps) : fps_(fps) {}

    /// Also discards frames that are unacknowledged after `loss_timeout`.
    bool has_capacity(common::clock::time_point now);
    /// Returns whether the frame must request an acknowledgement.
    bool record_sent(std::uint32_t frame_number, common::clock::time_point now);
    /// Returns how many frames this acknowledges.
    std::size_t record_ack(std::uint32_t frame_number, common::clock::time_point now);

private:
    struct sent_frame {
        std::uint32_t frame_number;
        std::uint32_t in_flight_count;  ///< At send time, including this frame.
        common::clock::time_point time;
    };

    void resize(const sent_frame& frame, std::size_t acknowledged_count, common::clock::time_point now);

    double fps_;
    std::size_t size_ = 2;
    std::vector<sent_frame> in_flight_;
    std::size_t frames_since_ack_request_ = 0;
    double min_rtt_seconds_ = 0;                        ///< 0 before the first acknowledgement.
    common::clock::time_point min_rtt_confirmed_time_;  ///< When an RTT was last close to the minimum.
    bool is_draining_ = false;  ///< Sending stops until all frames are acknowledged, to remeasure the RTT.
};

}  // namespace quadscope::streaming
