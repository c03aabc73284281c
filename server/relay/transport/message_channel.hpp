#pragma once

#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>

#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::relay {

using protocol::json;

struct outgoing_message {
    json head;
    std::string_view body;
    std::shared_ptr<const void> body_owner;
};

struct message {
    json head;
    std::string body;
};

/// The peer violated the channel protocol, or a packet was lost.
struct channel_error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Carries messages of any size between an edge and its origin, over ordered packets that may be lost. There is no
/// retransmission: a loss closes the channel. At most `window_bytes` are unacknowledged, so a stalled peer cannot fill
/// the broker's buffers. Performs no I/O. Not thread-safe.
class message_channel {
public:
    static constexpr auto heartbeat_interval = std::chrono::milliseconds(200);
    static constexpr int max_missed_heartbeats = 10;
    static constexpr std::size_t window_bytes = std::size_t{512} << 10;

    /// Messages whose head and body together have at most `max_bytes`, and that fit no earlier class.
    struct size_class {
        std::size_t max_bytes;
        std::size_t max_unfinished_count;  ///< In one direction. The sender queues more; the receiver rejects more.
    };
    /// Each class has its own queue, so that no message waits for one of a larger class.
    static constexpr std::array<size_class, 3> size_classes{
        {{std::size_t{1} << 20, 32}, {std::size_t{16} << 20, 4}, {std::numeric_limits<std::size_t>::max(), 1}}};

    /// `pull` is called whenever the window has free capacity. It returns a message that a newer one would make
    /// obsolete, such as a frame.
    message_channel(std::size_t max_packet_bytes, std::size_t max_message_bytes,
                    std::function<void(std::string_view)> publish,
                    std::function<std::optional<outgoing_message>()> pull = {});

    /// Short messages are sent first, in order. Long messages are interleaved round-robin, within `size_classes`.
    void send(outgoing_message outgoing);
    /// Sends fragments until the window is full. Call it when `pull` has a new message.
    void send_pending();

    /// Returns the message that `packet` completes, if any. Throws channel_error.
    std::optional<message> receive(std::string_view packet);
    /// Returns whether `packet` has the sequence number 0.
    static bool is_first_packet(std::string_view packet);

    /// Call it once per `heartbeat_interval`. Returns false after `max_missed_heartbeats` calls without a received
    /// packet. It counts calls instead of time, so that a stall of this process does not time out the peer.
    bool send_heartbeat();

private:
    struct header {
        std::uint64_t number = 0;
        std::uint64_t acknowledged = 0;  ///< Total message bytes that the sender has received.
        std::uint64_t message_id = 0;    ///< 0 in a packet that only acknowledges.
        std::uint64_t head_bytes = 0, body_bytes = 0;
    };

    struct outbound_message {
        std::uint64_t id;
        std::string head;
        std::string_view body;
        std::shared_ptr<const void> body_owner;
        std::size_t sent_bytes = 0;
        bool is_pulled = false;

        std::size_t size() const { return head.size() + body.size(); }
    };

    struct inbound_message {
        std::size_t head_bytes, body_bytes;
        std::string head, body;
    };

    outbound_message make_outbound_message(outgoing_message outgoing);
    void pull_message();
    /// Moves messages from the class's queue to `long_messages_` while the class has capacity.
    void start_queued_messages(std::size_t class_index);
    void send_long_fragment();
    /// Returns whether the fragment was the message's last.
    bool send_fragment(outbound_message& outbound);
    void send_packet(header packet_header, std::string_view head_part = {}, std::string_view body_part = {});
    std::optional<message> receive_fragment(const header& packet_header, std::string_view fragment);

    const std::size_t fragment_bytes_, max_message_bytes_;
    const std::function<void(std::string_view)> publish_;
    const std::function<std::optional<outgoing_message>()> pull_;

    std::deque<outbound_message> short_messages_, long_messages_;
    /// Long messages that have not started.
    std::array<std::deque<outbound_message>, size_classes.size()> queued_messages_;
    std::array<std::size_t, size_classes.size()> long_counts_{};  ///< Of the messages in `long_messages_`.
    std::optional<outbound_message> pulled_message_;              ///< Always of the first size class.
    bool has_long_pulled_ = false;  ///< A pulled message of a later class is in `queued_messages_` or `long_messages_`.
    std::size_t pulled_bytes_since_long_ = 0;
    std::string packet_;
    std::uint64_t messages_sent_ = 0, packets_sent_ = 0, bytes_sent_ = 0, bytes_acknowledged_ = 0;

    std::map<std::uint64_t, inbound_message> inbound_messages_;
    std::array<std::size_t, size_classes.size()> inbound_counts_{};
    std::uint64_t packets_received_ = 0, bytes_received_ = 0, bytes_reported_ = 0;
    int missed_heartbeat_count_ = 0;
};

}  // namespace quadscope::relay
