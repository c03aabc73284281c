// Flow control on a simulated link, in simulated time.
#include <gtest/gtest.h>

#include <deque>

#include "streaming/ack_window.hpp"
#include "streaming/lod_controller.hpp"

namespace flow_control_test {

using namespace quadscope;
using namespace std::chrono_literals;

struct viewer_model {
    common::clock::duration round_trip = 0ms, draw_time = 0ms;
    bool acks_every_frame = false;
};

struct stream_statistics {
    double fps = 0, max_latency_seconds = 0, acks_per_second = 0;
};

class simulated_link {
public:
    stream_statistics run(const viewer_model& viewer, int seconds) {
        stream_statistics statistics;
        for (const auto end = now_ + std::chrono::seconds(seconds); now_ < end; now_ += 1ms) {
            if (now_ >= next_tick_) {
                pending_frame_time_ = now_;
                next_tick_ += 16667us;
            }
            for (; !acks_.empty() && acks_.front().first <= now_; acks_.pop_front()) {
                window_.record_ack(acks_.front().second, now_);
                statistics.acks_per_second += 1.0 / seconds;
            }
            if (!pending_frame_time_ || !window_.has_capacity(now_)) continue;
            const bool requests_ack = window_.record_sent(++frame_number_, now_);
            draw_end_time_ = std::max(draw_end_time_, now_ + viewer.round_trip / 2) + viewer.draw_time;
            if (requests_ack || viewer.acks_every_frame)
                acks_.emplace_back(draw_end_time_ + viewer.round_trip / 2, frame_number_);
            statistics.fps += 1.0 / seconds;
            statistics.max_latency_seconds =
                std::max(statistics.max_latency_seconds, common::to_seconds(draw_end_time_ - *pending_frame_time_));
            pending_frame_time_.reset();
        }
        return statistics;
    }

    void lose_acks() { acks_.clear(); }

private:
    streaming::ack_window window_{60};
    common::clock::time_point now_ = common::clock::time_point(1h), next_tick_ = now_, draw_end_time_;
    std::optional<common::clock::time_point> pending_frame_time_;
    std::deque<std::pair<common::clock::time_point, std::uint32_t>> acks_;
    std::uint32_t frame_number_ = 0;
};

TEST(ack_window, gives_a_fast_viewer_the_full_rate_at_any_round_trip_time) {
    for (const auto round_trip : {0ms, 30ms, 100ms, 200ms, 600ms}) {
        for (const bool acks_every_frame : {false, true}) {
            simulated_link link;
            link.run({round_trip, 2ms, acks_every_frame}, 4);
            EXPECT_GT(link.run({round_trip, 2ms, acks_every_frame}, 30).fps, 59) << round_trip.count();
        }
    }
}

TEST(ack_window, requests_an_ack_for_every_eighth_frame_at_low_latency) {
    EXPECT_NEAR(simulated_link().run({1ms, 1ms}, 20).acks_per_second, 7.5, 1);
}

TEST(ack_window, bounds_the_latency_of_a_slow_viewer) {
    for (const bool acks_every_frame : {false, true}) {
        const auto statistics = simulated_link().run({1ms, 167ms, acks_every_frame}, 300);
        EXPECT_GT(statistics.fps, 5.8);
        EXPECT_LT(statistics.max_latency_seconds, 0.6);
    }
}

TEST(ack_window, adapts_to_a_viewer_that_slows_down_and_recovers) {
    simulated_link link;
    link.run({1ms, 1ms}, 5);
    link.run({1ms, 167ms}, 3);
    EXPECT_LT(link.run({1ms, 167ms}, 20).max_latency_seconds, 0.6);
    link.run({1ms, 1ms}, 1);
    EXPECT_GT(link.run({1ms, 1ms}, 5).fps, 59);
}

TEST(ack_window, adapts_to_a_longer_round_trip_time) {
    simulated_link link;
    link.run({5ms, 1ms}, 5);
    link.run({300ms, 1ms}, 8);
    EXPECT_GT(link.run({300ms, 1ms}, 10).fps, 59);
}

TEST(ack_window, resumes_after_acks_are_lost) {
    simulated_link link;
    link.run({1ms, 10s}, 1);
    link.lose_acks();
    EXPECT_NEAR(link.run({1ms, 10s}, 4).fps, 1, 0.3);
}

TEST(ack_window, ignores_an_ack_for_a_frame_that_was_not_sent) {
    streaming::ack_window window(60);
    const auto now = common::clock::now();
    window.record_sent(1, now);
    EXPECT_TRUE(window.record_sent(2, now));
    EXPECT_EQ(window.record_ack(99, now), 0);
    EXPECT_FALSE(window.has_capacity(now));
    EXPECT_EQ(window.record_ack(2, now), 2);
    EXPECT_TRUE(window.has_capacity(now));
}

TEST(lod_controller, reduces_detail_only_if_frame_size_limits_the_rate) {
    streaming::lod_controller controller;
    auto now = common::clock::now();
    controller.update_level(false, now);
    const auto run_period = [&](int due, std::size_t delivered, std::size_t bytes, bool is_paused = false) {
        for (int frame = 0; frame < due; ++frame) controller.record_due(bytes);
        controller.record_delivered(delivered);
        controller.update_level(is_paused, now += 2s);
        return controller.get_lod_level();
    };
    EXPECT_EQ(run_period(120, 4, 700), 0) << "small frames";
    EXPECT_EQ(run_period(2, 2, 40000), 0) << "the requested rate is 1 fps";
    EXPECT_EQ(run_period(120, 0, 40000), 0) << "inactive viewer";
    EXPECT_EQ(run_period(120, 4, 40000), 1);
    EXPECT_EQ(run_period(120, 6, 10000), 2);
    EXPECT_EQ(run_period(120, 6, 10000), 2);
    EXPECT_EQ(run_period(120, 120, 3000), 2);
    EXPECT_EQ(run_period(120, 120, 3000), 1);
    EXPECT_EQ(run_period(0, 0, 0, /*is_paused=*/true), 0);
}

}  // namespace flow_control_test
