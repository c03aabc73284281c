#include "relay/transport/message_channel.hpp"

#include <algorithm>
#include <cstring>

namespace quadscope::relay {
namespace {

/// A peer receives nothing while a fragment is in transit, so a fragment must cross a slow network well within the
/// heartbeat timeout.
constexpr std::size_t max_fragment_bytes = std::size_t{32} << 10;
constexpr std::size_t max_short_message_bytes = std::size_t{16} << 10;
constexpr std::size_t max_unreported_bytes = message_channel::window_bytes / 4;
/// Of the first size class: for the first message of `short_messages_`, and for `pulled_message_`.
constexpr std::size_t reserved_message_count = 2;
constexpr std::size_t min_packet_bytes = 128;
constexpr std::size_t max_head_bytes = std::size_t{1} << 20, max_head_nesting = 8;

void require(bool condition, const char* error_message) {
    if (!condition) throw channel_error(error_message);
}

/// Removes up to `max_size` bytes from the front of `text`, and returns them.
std::string_view take_front(std::string_view& text, std::size_t max_size) {
    const auto front = text.substr(0, max_size);
    text.remove_prefix(front.size());
    return front;
}

std::size_t get_class_index(std::size_t message_bytes) {
    std::size_t index = 0;
    while (message_bytes > message_channel::size_classes[index].max_bytes) ++index;
    return index;
}

/// Allocates for the bytes that have arrived, not for the declared `final_size`. The capacity grows fourfold in steps
/// that end at `final_size`.
void append_fragment(std::string& buffer, std::string_view fragment, std::size_t final_size) {
    if (const auto size = buffer.size() + fragment.size(); size > buffer.capacity()) {
        auto capacity = final_size;
        while (capacity / 4 >= size) capacity /= 4;
        buffer.reserve(capacity);
    }
    buffer += fragment;
}

}  // namespace

message_channel::message_channel(std::size_t max_packet_bytes, std::size_t max_message_bytes,
                                 std::function<void(std::string_view)> publish,
                                 std::function<std::optional<outgoing_message>()> pull)
    : fragment_bytes_(std::min(max_fragment_bytes, std::max(max_packet_bytes, min_packet_bytes) - sizeof(header))),
      max_message_bytes_(max_message_bytes),
      publish_(std::move(publish)),
      pull_(std::move(pull)) {}

message_channel::outbound_message message_channel::make_outbound_message(outgoing_message outgoing) {
    return {++messages_sent_, protocol::to_text(outgoing.head), outgoing.body, std::move(outgoing.body_owner)};
}

void message_channel::send(outgoing_message outgoing) {
    auto outbound = make_outbound_message(std::move(outgoing));
    if (outbound.size() <= max_short_message_bytes) {
        short_messages_.push_back(std::move(outbound));
    } else {
        const auto class_index = get_class_index(outbound.size());
        queued_messages_[class_index].push_back(std::move(outbound));
        start_queued_messages(class_index);
    }
    send_pending();
}

void message_channel::pull_message() {
    auto latest = pull_();
    if (!latest) return;
    auto outbound = make_outbound_message(std::move(*latest));
    const auto class_index = get_class_index(outbound.size());
    if (class_index == 0) {
        pulled_message_ = std::move(outbound);
        return;
    }
    // Nothing else is pulled until it is sent, so that pulled messages keep their order.
    has_long_pulled_ = outbound.is_pulled = true;
    queued_messages_[class_index].push_front(std::move(outbound));
    start_queued_messages(class_index);
}

void message_channel::start_queued_messages(std::size_t class_index) {
    const auto max_count =
        size_classes[class_index].max_unfinished_count - (class_index == 0 ? reserved_message_count : 0);
    for (auto& queue = queued_messages_[class_index]; !queue.empty() && long_counts_[class_index] < max_count;) {
        long_messages_.push_back(std::move(queue.front()));
        queue.pop_front();
        ++long_counts_[class_index];
    }
}

void message_channel::send_long_fragment() {
    auto outbound = std::move(long_messages_.front());
    long_messages_.pop_front();
    if (!send_fragment(outbound)) return long_messages_.push_back(std::move(outbound));
    if (outbound.is_pulled) has_long_pulled_ = false;
    const auto class_index = get_class_index(outbound.size());
    --long_counts_[class_index];
    start_queued_messages(class_index);
}

void message_channel::send_pending() {
    while (bytes_sent_ - bytes_acknowledged_ < window_bytes) {
        if (!short_messages_.empty()) {
            if (send_fragment(short_messages_.front())) short_messages_.pop_front();
            continue;
        }
        // Frames and long messages get equal shares of the bandwidth of a saturated channel.
        const bool is_pulled_due = long_messages_.empty() || pulled_bytes_since_long_ < fragment_bytes_;
        if (is_pulled_due && !pulled_message_ && !has_long_pulled_ && pull_) pull_message();
        if (is_pulled_due && pulled_message_) {
            const auto previous_bytes_sent = bytes_sent_;
            if (send_fragment(*pulled_message_)) pulled_message_.reset();
            pulled_bytes_since_long_ += bytes_sent_ - previous_bytes_sent;
        } else if (!long_messages_.empty()) {
            pulled_bytes_since_long_ = 0;
            send_long_fragment();
        } else {
            return;
        }
    }
}

bool message_channel::send_fragment(outbound_message& outbound) {
    const auto sent_head_bytes = std::min(outbound.sent_bytes, outbound.head.size());
    const auto head_part = std::string_view(outbound.head).substr(sent_head_bytes, fragment_bytes_);
    const auto body_part =
        outbound.body.substr(outbound.sent_bytes - sent_head_bytes, fragment_bytes_ - head_part.size());
    send_packet({.message_id = outbound.id, .head_bytes = outbound.head.size(), .body_bytes = outbound.body.size()},
                head_part, body_part);
    outbound.sent_bytes += head_part.size() + body_part.size();
    return outbound.sent_bytes == outbound.size();
}

void message_channel::send_packet(header packet_header, std::string_view head_part, std::string_view body_part) {
    packet_header.number = packets_sent_++;
    packet_header.acknowledged = bytes_reported_ = bytes_received_;
    packet_.assign(reinterpret_cast<const char*>(&packet_header), sizeof packet_header)
        .append(head_part)
        .append(body_part);
    bytes_sent_ += head_part.size() + body_part.size();
    publish_(packet_);
}

bool message_channel::is_first_packet(std::string_view packet) {
    return packet.size() >= sizeof(header) && packet.find_first_not_of('\0') >= sizeof(header::number);
}

std::optional<message> message_channel::receive(std::string_view packet) {
    require(packet.size() >= sizeof(header), "packet is shorter than its 40-byte header");
    header packet_header;
    std::memcpy(&packet_header, take_front(packet, sizeof packet_header).data(), sizeof packet_header);
    require(packet_header.number == packets_received_++, "a packet was lost: its number is not the next in sequence");
    require(packet_header.acknowledged >= bytes_acknowledged_ && packet_header.acknowledged <= bytes_sent_,
            "acknowledged is below its previous value or above the number of bytes sent");
    bytes_acknowledged_ = packet_header.acknowledged;
    bytes_received_ += packet.size();
    missed_heartbeat_count_ = 0;

    auto completed = packet_header.message_id == 0 ? std::nullopt : receive_fragment(packet_header, packet);
    send_pending();
    if (bytes_received_ - bytes_reported_ >= max_unreported_bytes) send_packet({});
    return completed;
}

std::optional<message> message_channel::receive_fragment(const header& packet_header, std::string_view fragment) {
    require(packet_header.head_bytes <= max_head_bytes && packet_header.body_bytes <= max_message_bytes_,
            "head_bytes or body_bytes exceeds the message size limit");
    const auto [entry, is_new] = inbound_messages_.try_emplace(
        packet_header.message_id, inbound_message{packet_header.head_bytes, packet_header.body_bytes});
    auto& [head_bytes, body_bytes, head, body] = entry->second;
    const auto class_index = get_class_index(head_bytes + body_bytes);
    if (is_new) {
        require(++inbound_counts_[class_index] <= size_classes[class_index].max_unfinished_count,
                "too many messages of one size class are unfinished");
    }
    append_fragment(head, take_front(fragment, head_bytes - head.size()), head_bytes);
    require(fragment.size() <= body_bytes - body.size(), "fragment exceeds the message's declared body_bytes");
    append_fragment(body, fragment, body_bytes);
    if (head.size() < head_bytes || body.size() < body_bytes) return std::nullopt;

    --inbound_counts_[class_index];
    auto node = inbound_messages_.extract(entry);
    try {
        return message{protocol::parse_message(node.mapped().head, max_head_nesting), std::move(node.mapped().body)};
    } catch (const common::request_error& error) {
        throw channel_error(error.what());
    }
}

bool message_channel::send_heartbeat() {
    send_packet({});
    return ++missed_heartbeat_count_ <= max_missed_heartbeats;
}

}  // namespace quadscope::relay
