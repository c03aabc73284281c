#include "loadtest/load_worker.hpp"

#include <cmath>
#include <format>
#include <future>
#include <thread>

#include "protocol/frames/any_frame.hpp"
#include "protocol/frames/frame_header.hpp"
#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::loadtest {
namespace {

using common::clock;

/// More concurrent handshakes could overflow the server's listen backlog, and each SYN retry would take a second.
constexpr std::size_t max_concurrent_handshakes = 1024;
constexpr auto slow_render_duration = std::chrono::microseconds(1'000'000 / 6);

std::span<const std::uint8_t> as_byte_span(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

}  // namespace

load_worker::load_worker(client::remote_server server, load_settings options, std::size_t first, std::size_t last)
    : server_(std::move(server)), options_(options) {
    const auto count_slow_before = [&](std::size_t number) {
        return std::llround(static_cast<double>(number) * options_.slow_fraction);
    };
    for (auto number = first; number < last; ++number) {
        viewers_.push_back({.is_slow = count_slow_before(number + 1) > count_slow_before(number)});
    }
    loop_.post([this] {
        for (std::size_t started = 0; started < max_concurrent_handshakes; ++started) connect_next();
    });
}

void load_worker::connect_next() {
    if (next_to_connect_ == viewers_.size()) return;
    auto& current_viewer = viewers_[next_to_connect_++];
    const auto on_open = [this, &current_viewer] {
        current_viewer.socket->send(protocol::format_request(
            1, "stream.start", {{"width", options_.width}, {"height", options_.height}, {"fps", options_.fps}}));
        current_viewer.socket->read();
    };
    const auto on_message = [this, &current_viewer](std::string_view message, bool is_binary) {
        try {
            is_binary ? on_frame(current_viewer, message) : on_text(current_viewer, message);
        } catch (const std::exception& error) {
            record_failure(current_viewer, error.what());
        }
    };
    current_viewer.socket = server_.connect(
        loop_, {on_open, on_message,
                [this, &current_viewer](const std::string& reason) { record_failure(current_viewer, reason); }});
}

void load_worker::on_text(viewer& current_viewer, std::string_view text) {
    // Thousands of copies of room.changed are not worth parsing.
    if (text.find(R"("error")") != std::string_view::npos) {
        const auto message = protocol::parse_message(text, client::max_reply_depth);
        if (message.contains("error")) throw std::runtime_error(message["error"].value("message", "a call failed"));
    }
    current_viewer.socket->read();
}

void load_worker::on_frame(viewer& current_viewer, std::string_view message) {
    const auto header = protocol::decode_header(as_byte_span(message));
    if (header.number <= std::exchange(current_viewer.last_number, header.number)) {
        throw protocol::bad_frame("non-increasing frame number");
    }
    decode_if_changed(header.scene, message.substr(sizeof header));
    if (!std::exchange(current_viewer.is_connected, true)) {
        ++connected_count_;
        connect_next();
    }
    byte_count_ += message.size();
    if (batch_frame_count_++ == 0) loop_.post([this] { end_batch(); });

    const auto finish_rendering = [this, &current_viewer, header] {
        if (current_viewer.has_failed) return;
        ++frame_count_;
        ++current_viewer.frame_count;
        (current_viewer.is_slow ? statistics_.slow : statistics_.healthy)
            .frame_ages.add(protocol::get_wall_clock_ms() - header.time_ms);
        if ((header.flags & protocol::frame_header::ack_requested_flag) != 0) {
            current_viewer.socket->send(
                protocol::format_notification("stream.ack", std::format(R"({{"frame":{}}})", header.number)));
        }
        current_viewer.socket->read();
    };
    current_viewer.is_slow ? loop_.post_at(clock::now() + slow_render_duration, finish_rendering) : finish_rendering();
}

/// Sleeps 250 microseconds after a batch of fewer than `full_batch_size` frames, to reduce epoll wakeups. On one
/// machine the server pays the CPU cost of each wakeup, which it does not for remote viewers.
void load_worker::end_batch() {
    constexpr std::size_t full_batch_size = 64;
    if (std::exchange(batch_frame_count_, 0) < full_batch_size)
        std::this_thread::sleep_for(std::chrono::microseconds(250));
}

/// Viewers of one view get the same bytes, which need decoding only once.
void load_worker::decode_if_changed(protocol::scene_id scene, std::string_view body) {
    if (!body.empty() && body == last_decoded_body_) return;
    protocol::decode_body(scene, as_byte_span(body));
    last_decoded_body_ = body;
}

void load_worker::record_failure(viewer& current_viewer, const std::string& reason) {
    if (std::exchange(current_viewer.has_failed, true)) return;
    ++statistics_.errors[reason];
    ++failed_count_;
    if (current_viewer.is_connected) {
        --connected_count_;
    } else {
        connect_next();
    }
}

void load_worker::start_measuring() {
    loop_.post([this] {
        for (auto& current_viewer : viewers_) current_viewer.frame_count = 0;
        statistics_.healthy = statistics_.slow = {};
        byte_count_ = 0;
        start_ = clock::now();
        cpu_at_start_ = common::get_thread_cpu_seconds();
    });
}

worker_statistics load_worker::get_statistics() {
    auto result = std::make_shared<std::promise<worker_statistics>>();
    auto future = result->get_future();
    loop_.post([this, result] { result->set_value(compute_statistics()); });
    return future.get();
}

worker_statistics load_worker::compute_statistics() {
    auto result = statistics_;
    const double seconds = common::to_seconds(clock::now() - start_);
    for (const auto& current_viewer : viewers_) {
        if (current_viewer.is_connected) {
            (current_viewer.is_slow ? result.slow : result.healthy)
                .frame_rates.push_back(static_cast<double>(current_viewer.frame_count) / seconds);
        } else if (!current_viewer.has_failed) {
            ++result.errors["no frame was received before the test ended"];
        }
    }
    result.connected = connected_count_;
    result.bytes_per_second = static_cast<double>(byte_count_) / seconds;
    result.max_thread_cpu = (common::get_thread_cpu_seconds() - cpu_at_start_) / seconds;
    return result;
}

}  // namespace quadscope::loadtest
