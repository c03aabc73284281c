#pragma once

#include <atomic>
#include <vector>

#include "client/websocket_client.hpp"
#include "loadtest/load_statistics.hpp"
#include "protocol/frames/frame_header.hpp"

namespace quadscope::loadtest {

struct load_settings {
    std::size_t viewers = 100;
    double fps = 60;
    double slow_fraction = 0;
    unsigned width = 1170, height = 1170;
};

/// Simulates viewers on one thread, which decode and acknowledge frames as the page does. Call its public members from
/// another thread.
class load_worker {
public:
    /// Starts to connect the viewers numbered from `first` up to `last`.
    load_worker(client::remote_server server, load_settings options, std::size_t first, std::size_t last);
    load_worker(const load_worker&) = delete;
    load_worker& operator=(const load_worker&) = delete;
    ~load_worker() { loop_.stop(); }

    /// Counts the viewers that have received a frame and have not failed.
    std::size_t get_connected_count() const { return connected_count_; }
    std::size_t get_failed_count() const { return failed_count_; }
    std::uint64_t get_frame_count() const { return frame_count_; }

    void start_measuring();
    worker_statistics get_statistics();

private:
    struct viewer {
        bool is_slow = false, is_connected = false, has_failed = false;
        std::uint32_t last_number = 0;
        std::uint64_t frame_count = 0;
        std::shared_ptr<client::websocket_client> socket;
    };

    void connect_next();
    void on_text(viewer& current_viewer, std::string_view text);
    void on_frame(viewer& current_viewer, std::string_view message);
    void end_batch();
    void decode_if_changed(protocol::scene_id scene, std::string_view body);
    void record_failure(viewer& current_viewer, const std::string& reason);
    worker_statistics compute_statistics();

    const client::remote_server server_;
    const load_settings options_;
    std::atomic<std::size_t> connected_count_ = 0, failed_count_ = 0;
    std::atomic<std::uint64_t> frame_count_ = 0;
    common::event_loop loop_{"viewers"};

    // Only on the loop.
    std::vector<viewer> viewers_;
    std::size_t next_to_connect_ = 0, batch_frame_count_ = 0;
    std::string last_decoded_body_;
    worker_statistics statistics_;
    std::uint64_t byte_count_ = 0;
    common::clock::time_point start_;
    double cpu_at_start_ = 0;
};

}  // namespace quadscope::loadtest
