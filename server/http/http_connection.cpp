#include "http/http_connection.hpp"

#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include <format>

#include "api/rpc_message.hpp"
#include "common/internal_error.hpp"
#include "http/client_address.hpp"
#include "http/routes.hpp"
#include "http/upload_reservation.hpp"
#include "http/websocket_connection.hpp"

namespace quadscope::http {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using common::store_error;
using common::task;

/// A rejected request's body is read and discarded up to this size, so that the client can read the response.
constexpr std::uint64_t max_discarded_bytes = std::uint64_t{4} << 30;

class http_connection final : public connection {
public:
    http_connection(shard& owner, tcp_socket socket, const peer_info& peer)
        : shard_(owner),
          limits_(owner.server.limits),
          socket_(std::move(socket)),
          peer_(peer),
          // Chunk headers have no limit of their own.
          buffer_(limits_.max_header_bytes + read_chunk_bytes) {}

    /// Serves requests until the connection ends or becomes a WebSocket. `self` keeps the connection alive.
    task<> serve_requests(std::shared_ptr<http_connection> /*self*/) {
        try {
            while (!is_last_request_) {
                auto reply = co_await handle_request();
                if (!reply || !co_await write_response(std::move(*reply))) break;
                if (is_last_request_) co_await drain_input();
            }
        } catch (const std::exception& error) {
            common::report_internal_error("an HTTP request", error);
        }
        abort_connection();
    }

    void check_timeouts(clock::time_point now) override {
        if (is_closed_ || now < deadline_) return;
        if (parser_ && parser_->got_some() && !is_last_request_) {
            shard_.server.metrics.count_rejection(resources::rejection_reason::deadline);
        }
        abort_connection();
    }

    void begin_shutdown() override {
        is_last_request_ = true;
        if (is_awaiting_header_) abort_connection();
    }

private:
    using auth_context_ptr = std::shared_ptr<const rooms::auth_context>;
    /// Empty if the connection has failed or has become a WebSocket.
    using optional_response = std::optional<response>;

    task<optional_response> handle_request() {
        if (const auto error = co_await read_header()) co_return make_read_error_response(error);
        auto header = parse_request_header(parser_->get());
        auto routing_result = route_request(shard_.server, header);
        if (auto* reply = std::get_if<response>(&routing_result)) co_return charge_request(std::move(*reply));
        auto& route = std::get<route_match>(routing_result);

        auto authorization = co_await authenticate(header, route);
        if (is_closed_) co_return std::nullopt;
        if (auto reply = admit_request(header, route, authorization.get())) co_return charge_request(std::move(*reply));
        if (route.type == route_match::kind::socket) {
            upgrade_to_websocket(std::move(authorization));
            co_return std::nullopt;
        }
        api::client_context client(shard_.server, shard_.loop, std::move(authorization), rate_limiters_);
        if (route.type == route_match::kind::call) co_return co_await handle_call(client);
        co_return co_await handle_transfer(client, std::move(route.transfer));
    }

    task<error_code> read_header() {
        is_awaiting_header_ = true;
        while (!is_closed_ && !rate_limiters_.input_bytes.is_available(clock::now())) {
            common::timer throttle(socket_.get_executor());
            co_await common::wait_until(throttle,
                                        rate_limiters_.input_bytes.get_available_time() + std::chrono::milliseconds(1));
        }
        parser_.emplace();
        parser_->header_limit(static_cast<std::uint32_t>(limits_.max_header_bytes));
        // The actual limit depends on the client's access level.
        parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
        deadline_ = clock::now() + limits_.request_header_timeout;
        error_code error;
        const auto bytes = co_await http::async_read_header(socket_, buffer_, *parser_, store_error(error));
        is_awaiting_header_ = false;
        deadline_ = no_deadline;
        // Beast applies its limit to the request line and to the fields separately.
        co_return !error && bytes > limits_.max_header_bytes ? make_error_code(http::error::header_limit) : error;
    }

    task<auth_context_ptr> authenticate(const request_header& header, const route_match& route) {
        const auto subprotocol_token = find_subprotocol_token(header);
        auto request = header.auth_info;
        if (request.bearer.empty()) request.bearer = subprotocol_token;
        request.is_from_server_user = peer_.is_server_user;
        request.is_framed = route.is_framed;
        rate_limiters_.client_address =
            get_client_address(peer_.address, shard_.server.access.is_behind_proxy() ? header.forwarded_for : "");
        co_return co_await shard_.server.authenticate(route.room_id, request);
    }

    /// Acquires a slot for the connection. Returns a response unless the request continues as a WebSocket, a call or a
    /// transfer.
    optional_response admit_request(const request_header& header, const route_match& route,
                                    const rooms::auth_context* authorization) {
        auto reply = find_immediate_response(shard_.server, header, route, authorization);
        const auto acquired =
            acquire_slot(authorization != nullptr && authorization->level == auth::access_level::control_main);
        if (acquired) return reply;
        is_last_request_ = true;
        // A full server still answers what needs no state: health checks, metrics, and the owner's page.
        if (reply) return reply;
        shard_.server.metrics.count_rejection(resources::rejection_reason::connections);
        return make_error_response(503, acquired.error());
    }

    std::expected<void, std::string> acquire_slot(bool is_controller) {
        if (slot_) return {};
        return shard_.quota.acquire_slot(rate_limiters_.client_address, is_controller).transform([&](auto slot) {
            slot_ = std::move(slot);
            shard_.set_pending(*this, false);
        });
    }

    /// Counts a request that is not a call toward the input rate, and returns `reply`.
    response charge_request(response reply) {
        rate_limiters_.input_bytes.consume(static_cast<double>(limits_.min_message_cost_bytes),
                                           limits_.watcher.input_byte_rate, clock::now());
        return reply;
    }

    void upgrade_to_websocket(auth_context_ptr authorization) {
        serve_websocket(shard_, std::move(socket_), parser_->get(),
                        {std::move(authorization), std::move(slot_), rate_limiters_.client_address});
        is_closed_ = true;
        shard_.remove(*this);
    }

    task<optional_response> handle_call(api::client_context& client) {
        const auto max_bytes = client.get_limits().max_message_bytes;
        parser_->body_limit(max_bytes);
        error_code error = http::error::body_limit;
        if (parser_->content_length().value_or(0) <= max_bytes) error = co_await begin_body();
        if (!error) co_await http::async_read(socket_, buffer_, *parser_, store_error(error));
        if (error == http::error::body_limit) {
            is_last_request_ = true;
            co_return make_text_response(413, std::make_shared<const std::string>(
                                                  protocol::format_error(nullptr, reject_oversized_message(client))));
        }
        if (error || is_closed_) co_return make_read_error_response(error);
        deadline_ = no_deadline;
        auto reply = co_await answer_message(client, parser_->get().body());
        co_return reply ? make_text_response(200, std::move(reply)) : response{.status = 204};
    }

    /// Sets the deadline of the body, and sends `100 Continue` if the client waits for it.
    task<error_code> begin_body() {
        const auto length = parser_->content_length().value_or(0);
        if (length > read_chunk_bytes || parser_->chunked()) buffer_.reserve(read_chunk_bytes);
        deadline_ = clock::now() + compute_transfer_timeout(length, limits_.request_body_timeout);
        error_code error;
        if (beast::iequals(parser_->get()[http::field::expect], "100-continue")) {
            constexpr std::string_view continue_response = "HTTP/1.1 100 Continue\r\n\r\n";
            co_await asio::async_write(socket_, asio::buffer(continue_response), store_error(error));
        }
        co_return error;
    }

    task<optional_response> handle_transfer(const api::client_context& client, api::transfer_request request) {
        std::optional<upload_reservation> reservation;
        if (request.is_upload()) {
            try {
                reservation.emplace(client, parser_->content_length().value_or(0));
                if (const auto error = co_await read_upload(client, *reservation); error || is_closed_)
                    co_return make_read_error_response(error);
            } catch (const std::exception&) {
                std::string().swap(parser_->get().body());
                co_return make_transfer_response(api::make_error_reply(shard_.server.metrics.count_exception()));
            }
            request.body = std::move(parser_->get().body());
            request.body_memory = reservation->get_reservation();
        }
        deadline_ = no_deadline;
        co_return charge_request(make_transfer_response(co_await run_transfer(client, std::move(request))));
    }

    /// Throws if the body exceeds `reservation` or can't be allocated.
    task<error_code> read_upload(const api::client_context& client, upload_reservation& reservation) {
        auto& body = parser_->get().body();
        // Beast would allocate inside its operation, where a failure can't produce a response.
        body.reserve(parser_->content_length().value_or(0));
        auto error = co_await begin_body();
        for (std::size_t bytes = 0; !error;) {
            // The parser reserves the declared length, and one byte of it could make a whole huge page resident.
            if (!client.has_access(auth::access_level::control_main) && body.capacity() > 2 * body.size())
                body.shrink_to_fit();
            reservation.grow_to(body.size());
            if (parser_->is_done()) break;
            extend_deadline(bytes);
            bytes = co_await http::async_read_some(socket_, buffer_, *parser_, store_error(error));
        }
        co_return error;
    }

    /// Extends the deadline by the transfer time of `received_bytes`, capped at now + `request_body_timeout`.
    void extend_deadline(std::size_t received_bytes) {
        deadline_ = std::min(deadline_ + compute_transfer_timeout(received_bytes, {}),
                             clock::now() + limits_.request_body_timeout);
    }

    optional_response make_read_error_response(error_code error) {
        is_last_request_ = true;
        if (error == http::error::header_limit || error == http::error::buffer_overflow) {
            shard_.server.metrics.count_rejection(resources::rejection_reason::message_size);
            return make_error_response(
                431, std::format("a request's header is limited to {} bytes", limits_.max_header_bytes));
        }
        if (error.category() == make_error_code(http::error::bad_method).category() &&
            error != http::error::end_of_stream && error != http::error::partial_message) {
            return make_error_response(400, "the request is not valid HTTP: " + error.message());
        }
        return std::nullopt;
    }

    /// Returns false if the write failed.
    task<bool> write_response(response reply) {
        is_last_request_ = is_last_request_ || !parser_->is_done() || !parser_->keep_alive();
        http::response<http::span_body<const char>> message(static_cast<http::status>(reply.status), 11);
        for (const auto& [name, value] : reply.headers) message.set(name, value);
        message.set("X-Content-Type-Options", "nosniff");
        message.set(http::field::date, format_http_date());
        message.keep_alive(!is_last_request_);
        if (!is_last_request_) {
            message.set(http::field::keep_alive,
                        std::format("timeout={}", limits_.request_header_timeout.count() / 1000));
        }
        if (reply.status != 204 && reply.status != 304) {
            message.set(http::field::content_type, reply.content_type);
            message.content_length(reply.body.size());
        }
        if (parser_->get().method() != http::verb::head) message.body() = {reply.body.data(), reply.body.size()};
        deadline_ = clock::now() + compute_transfer_timeout(reply.body.size(), limits_.write_timeout);
        error_code error;
        co_await http::async_write(socket_, message, store_error(error));
        co_return !error;
    }

    /// Closing on unread data would reset the connection, and the client might never see the response.
    task<> drain_input() {
        error_code error;
        socket_.shutdown(tcp_socket::shutdown_send, error);
        const bool has_unread_body = parser_->is_header_done() && !parser_->is_done();
        deadline_ = clock::now() + (has_unread_body ? limits_.request_body_timeout : limits_.close_timeout);
        std::size_t bytes = 0;
        for (std::uint64_t discarded_bytes = 0; !error && discarded_bytes <= max_discarded_bytes;
             discarded_bytes += bytes) {
            extend_deadline(bytes);
            buffer_.clear();
            const auto chunk_bytes = std::clamp(2 * bytes, 4 * resources::kibibyte, read_chunk_bytes);
            bytes = co_await socket_.async_read_some(buffer_.prepare(chunk_bytes), store_error(error));
        }
    }

    void abort_connection() override {
        if (std::exchange(is_closed_, true)) return;
        error_code ignored;
        socket_.close(ignored);
        slot_.reset();
        shard_.decrement_socket_count();
        shard_.remove(*this);
    }

    shard& shard_;
    const resources::server_limits& limits_;
    tcp_socket socket_;
    const peer_info peer_;
    connection_quota::slot slot_;
    bool is_last_request_ = false, is_awaiting_header_ = true, is_closed_ = false;
    clock::time_point deadline_ = no_deadline;
    beast::flat_buffer buffer_;
    std::optional<http::request_parser<http::string_body>> parser_;
    api::client_rate_limiters rate_limiters_;
};

}  // namespace

void serve_http(shard& owner, tcp_socket socket, const peer_info& peer) {
    const auto new_connection = std::make_shared<http_connection>(owner, std::move(socket), peer);
    owner.add(new_connection);
    owner.set_pending(*new_connection, true);
    common::spawn_task(owner.loop, new_connection->serve_requests(new_connection));
}

}  // namespace quadscope::http
