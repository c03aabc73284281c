// The deadlines and the input throttle of real sockets, on a manual clock.
#include <gtest/gtest.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>

#include <format>

#include "http/listener.hpp"
#include "support/backend.hpp"

namespace connection_timeout_test {

using namespace quadscope;
using namespace std::chrono_literals;
using boost::asio::ip::tcp;
using support::wait_until;

class raw_socket {
public:
    raw_socket(std::uint16_t port, std::string_view first_bytes) {
        socket_.open(tcp::v4());
        socket_.set_option(tcp::socket::receive_buffer_size(1024));
        socket_.connect({boost::asio::ip::address_v4::loopback(), port});
        socket_.set_option(tcp::no_delay(true));
        socket_.non_blocking(true);
        send(first_bytes);
    }

    void send(std::string_view bytes) {
        boost::system::error_code closed_by_peer;
        boost::asio::write(socket_, boost::asio::buffer(bytes), closed_by_peer);
    }
    /// Sends a WebSocket frame of under 126 bytes, with a mask of zeros.
    void send_frame(unsigned opcode, std::string_view payload) {
        send(std::string{static_cast<char>(0x80U | opcode), static_cast<char>(0x80U | payload.size()), 0, 0, 0, 0}
                 .append(payload));
    }

    /// Returns the bytes that have arrived since the last call.
    std::string read_available() {
        std::string received;
        std::array<char, 4096> buffer;
        boost::system::error_code error;
        while (!error) received.append(buffer.data(), socket_.read_some(boost::asio::buffer(buffer), error));
        is_closed_ |= error != boost::asio::error::would_block;
        return received;
    }
    bool is_closed() {
        read_available();
        return is_closed_;
    }

private:
    boost::asio::io_context context_;
    tcp::socket socket_{context_};
    bool is_closed_ = false;
};

class connection_timeout : public testing::Test {
protected:
    static constexpr unsigned text_opcode = 1, pong_opcode = 10;

    connection_timeout() { listener_.start(); }

    static resources::server_limits make_limits() {
        resources::server_limits limits;
        limits.watcher.input_byte_rate = 4.0 * static_cast<double>(limits.min_message_cost_bytes);
        return limits;
    }

    std::unique_ptr<raw_socket> connect(std::string_view first_bytes) const {
        return std::make_unique<raw_socket>(listener_.get_local_url().get_port(), first_bytes);
    }
    std::unique_ptr<raw_socket> connect_and_wait(std::string_view request) const {
        auto client = connect(request);
        EXPECT_TRUE(wait_until([&] { return !client->read_available().empty(); }));
        return client;
    }
    std::unique_ptr<raw_socket> open_websocket() const {
        return connect_and_wait(
            "GET /ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
    }
    /// The server has one socket thread, so after a round trip it has handled what had arrived before.
    void synchronize() const { connect_and_wait("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"); }
    /// Advances the clock in steps until `condition` holds, and returns by how much.
    common::clock::duration advance_until(std::function_ref<bool()> condition) {
        const auto start = common::clock::now();
        EXPECT_TRUE(wait_until([&] {
            synchronize();
            clock_.advance(1s);
            return condition();
        }));
        return common::clock::now() - start;
    }
    bool has_deadline_refusals(int count) const {
        return server_.metrics.serialize(0, 0).contains(std::format("{{cause=\"deadline\"}} {}\n", count));
    }

    common::manual_clock clock_;
    api::local_backend server_{
        support::make_simulation_factory("points", {{"count", 5000}}), 1, {.token = "secret"}, make_limits()};
    http::listener listener_{server_, http::bind_address::resolve("127.0.0.1"), 0, 1};
};

TEST_F(connection_timeout, closes_a_stalled_request) {
    const auto measure_timeout = [&](std::string_view request) {
        const auto client = connect(request);
        return advance_until([&] { return client->is_closed(); });
    };
    EXPECT_GE(measure_timeout(""), 10s);
    EXPECT_GE(measure_timeout("GET / HTTP/1.1\r\nHost: loc"), 10s);
    EXPECT_GE(measure_timeout("POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{"), 30s);
    EXPECT_TRUE(has_deadline_refusals(2)) << "an idle connection is no refusal";
}

TEST_F(connection_timeout, closes_a_websocket_only_if_it_answers_no_ping) {
    const auto healthy = open_websocket(), silent = open_websocket();
    const auto answer_ping = [&] {
        if (healthy->read_available().contains('\x89')) healthy->send_frame(pong_opcode, "");
    };
    EXPECT_GE(advance_until([&] { return answer_ping(), silent->is_closed(); }), 30s);
    const auto end = common::clock::now() + 1min;
    advance_until([&] { return answer_ping(), common::clock::now() > end; });
    EXPECT_FALSE(healthy->is_closed());
    EXPECT_TRUE(has_deadline_refusals(1));
}

TEST_F(connection_timeout, closes_a_websocket_that_sends_pongs_but_never_reads) {
    const auto client = open_websocket();
    client->send_frame(text_opcode,
                       protocol::format_notification("stream.start", R"({"width":999,"height":999,"ack":false})"));
    ASSERT_TRUE(wait_until([&] { return server_.metrics.viewers.Value() == 1; }));
    EXPECT_GE(advance_until([&] { return client->send_frame(pong_opcode, ""), server_.metrics.viewers.Value() == 0; }),
              30s);
    EXPECT_TRUE(has_deadline_refusals(1));
}

TEST_F(connection_timeout, throttles_the_input_of_a_watcher_and_loses_no_message) {
    const auto client = open_websocket();
    for (int call = 0; call < 12; ++call)
        client->send_frame(text_opcode, protocol::format_notification("stream.stop", "{}"));
    ASSERT_TRUE(wait_until([&] { return server_.metrics.calls.Value() >= 4; }));
    synchronize();
    EXPECT_EQ(server_.metrics.calls.Value(), 4);
    EXPECT_GE(advance_until([&] { return server_.metrics.calls.Value() == 12; }), 2s);
}

}  // namespace connection_timeout_test
