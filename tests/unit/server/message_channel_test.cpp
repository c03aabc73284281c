#include "relay/transport/message_channel.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace quadscope::relay {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20, max_message_bytes = 4096 * mebibyte;

/// Sends only the first fragment of each message to a channel.
struct partial_message_sender {
    void start_message(std::uint64_t body_bytes) {
        const std::array<std::uint64_t, 5> header{packet_count, 0, packet_count + 1, 2, body_bytes};
        ++packet_count;
        receiver.receive(std::string(reinterpret_cast<const char*>(header.data()), sizeof header) + "{}x");
    }

    message_channel receiver{mebibyte, max_message_bytes, [](std::string_view) {}};
    std::uint64_t packet_count = 0;
};

std::size_t get_virtual_memory_bytes() {
    std::size_t page_count = 0;
    std::ifstream("/proc/self/statm") >> page_count;
    return page_count * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

outgoing_message make_test_message(int id, std::size_t body_bytes) {
    const auto body = std::make_shared<const std::string>(body_bytes, static_cast<char>('a' + id % 26));
    return {{{"id", id}, {"size", body_bytes}}, *body, body};
}

struct channel_pair {
    explicit channel_pair(std::size_t packet_bytes)
        : sender(
              packet_bytes, max_message_bytes, [this](auto packet) { to_receiver.emplace_back(packet); },
              [this]() -> std::optional<outgoing_message> {
                  if (pullable.empty()) return std::nullopt;
                  auto next = std::move(pullable.front());
                  pullable.pop_front();
                  return next;
              }),
          receiver(packet_bytes, max_message_bytes, [this](auto packet) { to_sender.emplace_back(packet); }) {}

    /// Returns false if there was no packet to deliver.
    bool exchange_packets() {
        if (to_receiver.empty()) return false;
        for (const auto& packet : std::exchange(to_receiver, {})) {
            const auto received = receiver.receive(packet);
            if (!received) continue;
            const int id = received->head.at("id");
            EXPECT_TRUE(received->body == make_test_message(id, received->head.at("size")).body) << id;
            received_ids.push_back(id);
        }
        for (const auto& packet : std::exchange(to_sender, {})) sender.receive(packet);
        return true;
    }

    std::deque<outgoing_message> pullable;
    std::vector<std::string> to_receiver, to_sender;
    std::vector<int> received_ids;
    message_channel sender, receiver;
};

TEST(message_channel, rejects_too_many_unfinished_messages_of_each_size) {
    for (const auto& [body_bytes, max_count] :
         {std::pair<std::size_t, int>{100, 32}, {mebibyte - 2, 32}, {mebibyte - 1, 4}, {16 * mebibyte, 1}}) {
        partial_message_sender peer;
        for (int count = 0; count < max_count; ++count) peer.start_message(body_bytes);
        EXPECT_THROW(peer.start_message(body_bytes), channel_error) << body_bytes;
    }
}

TEST(message_channel, allocates_nothing_for_a_declared_size) {
    partial_message_sender peer;
    const auto initial_bytes = get_virtual_memory_bytes();
    ASSERT_GT(initial_bytes, 0U);
    peer.start_message(max_message_bytes);
    EXPECT_LT(get_virtual_memory_bytes(), initial_bytes + 256 * mebibyte);
}

TEST(message_channel, delivers_more_concurrent_messages_than_the_receiver_allows_unfinished) {
    // With the smaller packets, short messages are split too.
    for (const std::size_t packet_bytes : {mebibyte, std::size_t{4096}}) {
        channel_pair channels(packet_bytes);
        int queued_count = 0;
        for (const auto& [body_bytes, count] :
             {std::pair<std::size_t, int>{16 * mebibyte, 3}, {mebibyte, 9}, {100'000, 100}}) {
            for (int index = 0; index < count; ++index)
                channels.sender.send(make_test_message(queued_count++, body_bytes));
        }
        constexpr int first_pulled_id = 1000, first_short_id = 2000, short_count = 200;
        std::vector<int> pulled_ids;
        for (const auto body_bytes : {mebibyte / 2, 16 * mebibyte, std::size_t{10}, mebibyte, mebibyte / 2}) {
            pulled_ids.push_back(first_pulled_id + static_cast<int>(pulled_ids.size()));
            channels.pullable.push_back(make_test_message(pulled_ids.back(), body_bytes));
        }
        for (int index = 0; index < short_count; ++index) {
            channels.sender.send(make_test_message(first_short_id + index, 15'000));
            if (index % 10 == 0) channels.exchange_packets();
        }
        while (channels.exchange_packets()) {
        }

        auto& ids = channels.received_ids;
        EXPECT_EQ(ids.size(), queued_count + pulled_ids.size() + short_count);
        EXPECT_LT(std::ranges::find(ids, queued_count - 1), std::ranges::find(ids, 0)) << "a small message waited";
        std::erase_if(ids, [](int id) { return id < first_pulled_id || id >= first_short_id; });
        EXPECT_EQ(ids, pulled_ids);
    }
}

}  // namespace
}  // namespace quadscope::relay
