#include "http/websocket_connection.hpp"

#include <netinet/tcp.h>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "api/session.hpp"

namespace quadscope::http {
namespace {

namespace beast = boost::beast;
namespace websocket = beast::websocket;

constexpr std::size_t max_retained_buffer_bytes = 4 * resources::kibibyte;
/// Without this the kernel's buffer would be a queue of megabytes of old frames.
constexpr int max_unsent_bytes = 32 * resources::kibibyte;

class websocket_connection final : public connection, public std::enable_shared_from_this<websocket_connection> {
public:
    websocket_connection(shard& owner, tcp_socket socket, admitted_client client)
        : shard_(owner),
          limits_(owner.server.limits),
          socket_(std::move(socket)),
          slot_(std::move(client.slot)),
          rate_limiters_{.client_address = std::move(client.address)},
          session_(std::make_shared<api::session>(owner.server, owner.loop, std::move(client.authorization),
                                                  rate_limiters_, [this] { advance_state(); })) {}

    void accept(const http_request& upgrade) {
        const bool has_subprotocol = !upgrade[beast::http::field::sec_websocket_protocol].empty();
        setsockopt(socket_.next_layer().native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &max_unsent_bytes,
                   sizeof max_unsent_bytes);
        socket_.auto_fragment(false);
        // The limit is enforced in `on_read` instead, so that the error can name it.
        socket_.read_message_max(0);
        socket_.control_callback(
            [this](websocket::frame_type /*kind*/, beast::string_view /*payload*/) { reset_idle_timeout(); });
        socket_.set_option(websocket::stream_base::decorator([has_subprotocol](websocket::response_type& reply) {
            reply.set(beast::http::field::server, "quadscope");
            reply.set(beast::http::field::date, format_http_date());
            if (has_subprotocol) reply.set(beast::http::field::sec_websocket_protocol, protocol::subprotocol);
        }));
        write_deadline_ = clock::now() + limits_.write_timeout;
        socket_.async_accept(upgrade, [self = shared_from_this()](error_code error) {
            self->reset_idle_timeout();
            self->on_written(error);
        });
    }

    void check_timeouts(clock::time_point now) override {
        if (state_ >= state::closed) return;
        if (now >= std::min(write_deadline_, close_deadline_) || (is_reading_ && now >= pong_deadline_)) {
            if (state_ == state::open) shard_.server.metrics.count_rejection(resources::rejection_reason::deadline);
            return abort_connection();
        }
        if (state_ != state::open) return;
        if (session_->get_auth_context().has_room_ended() && session_->is_idle()) {
            return close({websocket::close_code::going_away, "the room has ended"});
        }
        if (now >= next_ping_time_) send_ping();
        session_->check_timeouts(now);
        read();
    }

    void begin_shutdown() override { close({websocket::close_code::going_away, "the server is stopping"}); }

private:
    enum class state : std::uint8_t {
        open,
        closing,  ///< `final_message_` and the close frame wait for the current write.
        close_sent,
        closed,  ///< The calls that had arrived still take effect.
        removed,
    };

    bool is_writing() const { return write_deadline_ != no_deadline; }

    /// Starts the reads and writes that `state_` allows.
    void advance_state() {
        if (state_ == state::open) {
            if (!is_writing()) write(session_->take_message());
            read();
        } else if (state_ == state::closing && !is_writing()) {
            if (final_message_) return write({std::move(final_message_)});
            state_ = state::close_sent;
            socket_.async_close(*close_reason_,
                                [self = shared_from_this()](error_code /*error*/) { self->abort_connection(); });
        } else if (state_ == state::closed) {
            while (session_->take_message()) {
            }
            if (!session_->is_idle()) return;
            state_ = state::removed;
            slot_.reset();
            shard_.decrement_socket_count();
            shard_.remove(*this);
        }
    }

    void write(api::outgoing_message message) {
        if (!message) return;
        sending_ = std::move(message);
        std::array<asio::const_buffer, 2> buffers;
        if (const auto& frame = sending_.frame) {
            buffers = {asio::buffer(&frame->header, sizeof frame->header), asio::buffer(frame->encoded->body)};
        } else {
            buffers[0] = asio::buffer(*sending_.text);
        }
        socket_.binary(sending_.frame.has_value());
        write_deadline_ = clock::now() + compute_transfer_timeout(asio::buffer_size(buffers), limits_.write_timeout);
        socket_.async_write(
            buffers, [self = shared_from_this()](error_code error, std::size_t /*bytes*/) { self->on_written(error); });
    }

    void on_written(error_code error) {
        sending_ = {};
        write_deadline_ = no_deadline;
        if (error) return abort_connection();
        advance_state();
    }

    void read() {
        if (is_reading_ || !socket_.is_open() || !session_->accepts_input(clock::now())) return;
        try {
            // Beast would grow the buffer inside its operation, where a failure can't produce an error reply.
            if (input_.size() >= read_chunk_bytes) input_.prepare(read_chunk_bytes);
        } catch (const std::bad_alloc&) {
            discard_input();
            input_.shrink_to_fit();
        }
        // No pong could be received while reading was paused.
        if (pong_deadline_ != no_deadline) reset_idle_timeout();
        is_reading_ = true;
        socket_.async_read_some(
            input_, read_chunk_bytes,
            [self = shared_from_this()](error_code error, std::size_t /*bytes*/) { self->on_read(error); });
    }

    void on_read(error_code error) {
        if (state_ == state::open && error) return abort_connection();
        if (state_ != state::open) return;
        reset_idle_timeout();
        if (socket_.got_binary()) return close({websocket::close_code::unknown_data, "calls are text messages"});
        if (discarded_bytes_ + input_.size() > session_->get_max_message_bytes()) {
            const auto error_reply = session_->reject_oversized_message();
            final_message_ = std::make_shared<const std::string>(protocol::format_error(nullptr, error_reply));
            return close({websocket::close_code::too_big, error_reply.what()});
        }
        if (discarded_bytes_ > 0) {
            discard_input();
            if (socket_.is_message_done()) session_->report_unreceived(std::exchange(discarded_bytes_, 0));
        } else if (socket_.is_message_done()) {
            session_->receive({static_cast<const char*>(input_.data().data()), input_.size()});
            input_.clear();
            if (input_.capacity() > max_retained_buffer_bytes) input_.shrink_to_fit();
        }
        // Only now, since the next read goes into the same buffer.
        is_reading_ = false;
        read();
    }

    void discard_input() {
        discarded_bytes_ += input_.size();
        input_.clear();
    }

    void reset_idle_timeout() {
        pong_deadline_ = no_deadline;
        next_ping_time_ = clock::now() + limits_.ping_interval;
    }

    void send_ping() {
        if (is_pinging_) return;
        is_pinging_ = true;
        next_ping_time_ = no_deadline;
        pong_deadline_ = std::max(clock::now() + limits_.peer_timeout - limits_.ping_interval,
                                  is_writing() ? write_deadline_ : clock::time_point());
        socket_.async_ping({}, [self = shared_from_this()](error_code /*error*/) { self->is_pinging_ = false; });
    }

    void close(const websocket::close_reason& reason) {
        if (state_ != state::open) return;
        state_ = state::closing;
        close_reason_ = std::make_unique<websocket::close_reason>(reason);
        close_deadline_ = clock::now() + limits_.close_timeout;
        advance_state();
    }

    void abort_connection() override {
        if (state_ >= state::closed) return;
        state_ = state::closed;
        error_code ignored;
        socket_.next_layer().close(ignored);
        advance_state();
    }

    shard& shard_;
    const resources::server_limits& limits_;
    websocket::stream<common::tcp_socket, /*deflateSupported=*/false> socket_;
    state state_ = state::open;
    bool is_reading_ = false, is_pinging_ = false;
    clock::time_point write_deadline_ = no_deadline, close_deadline_ = no_deadline, next_ping_time_ = no_deadline,
                      pong_deadline_ = no_deadline;
    beast::flat_buffer input_;
    std::size_t discarded_bytes_ = 0;  ///< Of the present message, if there was no memory for it.
    api::outgoing_message sending_;
    std::shared_ptr<const std::string> final_message_;
    std::unique_ptr<websocket::close_reason> close_reason_;
    connection_quota::slot slot_;
    api::client_rate_limiters rate_limiters_;
    std::shared_ptr<api::session> session_;
};

}  // namespace

void serve_websocket(shard& owner, tcp_socket socket, const http_request& upgrade, admitted_client client) {
    const auto new_connection = std::make_shared<websocket_connection>(owner, std::move(socket), std::move(client));
    owner.add(new_connection);
    new_connection->accept(upgrade);
}

}  // namespace quadscope::http
