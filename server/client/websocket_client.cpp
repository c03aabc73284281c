#include "client/websocket_client.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/ssl.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <format>
#include <list>

#include "common/task.hpp"
#include "common/tcp_socket.hpp"
#include "protocol/frames/frame_header.hpp"
#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::client {

namespace asio = boost::asio;
using boost::system::error_code;

struct remote_server::impl {
    common::server_url address;
    std::string bare_host;  ///< Without an IPv6 address's brackets.
    std::string target;
    std::vector<asio::ip::tcp::endpoint> endpoints;
    std::optional<asio::ssl::context> tls;
};

namespace {

namespace beast = boost::beast;
namespace websocket = beast::websocket;

using tls_socket = asio::ssl::stream<common::tcp_socket>;

constexpr auto connect_timeout = std::chrono::seconds(10);

std::string describe_rejection(const websocket::response_type& reply) {
    const auto body = protocol::prescan_json(reply.body()).depth > max_reply_depth
                          ? protocol::json()
                          : protocol::json::parse(reply.body(), nullptr, /*allow_exceptions=*/false);
    const protocol::json::json_pointer message_pointer("/error/message");
    const bool has_message = body.is_object() && body.contains(message_pointer) && body[message_pointer].is_string();
    return std::format("{} (HTTP {})",
                       has_message ? body[message_pointer].get<std::string>() : "it is not a quadscope server",
                       reply.result_int());
}

template <class Transport>
class beast_websocket_client final : public websocket_client,
                                     public std::enable_shared_from_this<beast_websocket_client<Transport>> {
public:
    template <class... Arguments>
    beast_websocket_client(std::shared_ptr<remote_server::impl> server, events handlers, Arguments&&... transport)
        : server_(std::move(server)), events_(std::move(handlers)), socket_(std::forward<Arguments>(transport)...) {}

    void open(common::event_loop& loop) {
        loop.post_at(common::clock::now() + connect_timeout, common::bind_weak(this->weak_from_this(), [](auto& self) {
                         if (!self.is_open_) self.close_with_error(asio::error::timed_out);
                     }));
        common::spawn_task(loop, connect(this->shared_from_this()));
    }

    void read() override {
        input_.clear();
        socket_.async_read(input_, [self = this->shared_from_this()](error_code error, std::size_t /*bytes*/) {
            self->on_read(error);
        });
    }

    void send(std::string text) override {
        send_queue_.push_back(std::move(text));
        if (send_queue_.size() == 1) write_next();
    }

private:
    /// `self` keeps the client alive.
    common::task<> connect(std::shared_ptr<beast_websocket_client> /*self*/) {
        error_code error;
        co_await asio::async_connect(beast::get_lowest_layer(socket_), server_->endpoints, common::store_error(error));
        if (error) co_return close_with_error(error);
        beast::get_lowest_layer(socket_).set_option(asio::ip::tcp::no_delay(true), error);
        if constexpr (std::is_same_v<Transport, tls_socket>) {
            auto& tls = socket_.next_layer();
            SSL_set_tlsext_host_name(tls.native_handle(), server_->bare_host.c_str());
            tls.set_verify_callback(asio::ssl::host_name_verification(server_->bare_host));
            co_await tls.async_handshake(tls_socket::client, common::store_error(error));
            if (error) co_return close_with_error(error);
        }
        configure_websocket();
        const auto host = server_->address.server.to_string();
        co_await socket_.async_handshake(reply_, host, server_->target, common::store_error(error));
        if (error || has_ended_) co_return close_with_error(error);
        is_open_ = true;
        reply_ = {};
        events_.on_open();
    }

    void configure_websocket() {
        socket_.read_message_max(0);
        socket_.auto_fragment(false);
        socket_.set_option(websocket::stream_base::decorator([server = server_](websocket::request_type& request) {
            request.set(beast::http::field::sec_websocket_protocol, protocol::subprotocol);
            const auto& token = server->address.token;
            if (!token.empty()) request.set(beast::http::field::authorization, "Bearer " + token);
        }));
    }

    void on_read(error_code error) {
        if (error || has_ended_) return close_with_error(error);
        events_.on_message({static_cast<const char*>(input_.data().data()), input_.size()}, socket_.got_binary());
    }

    void write_next() {
        socket_.async_write(
            asio::buffer(send_queue_.front()),
            [self = this->shared_from_this()](error_code error, std::size_t /*bytes*/) { self->on_written(error); });
    }

    void on_written(error_code error) {
        if (error || has_ended_) return close_with_error(error);
        send_queue_.pop_front();
        if (!send_queue_.empty()) write_next();
    }

    void close_with_error(error_code error) {
        if (std::exchange(has_ended_, true)) return;
        auto reason = error.message();
        if (error == websocket::error::upgrade_declined) reason = describe_rejection(reply_);
        if (!socket_.reason().reason.empty()) reason = socket_.reason().reason.c_str();
        beast::get_lowest_layer(socket_).close(error);
        events_.on_end(std::format("{} {}: {}", is_open_ ? "lost the connection to" : "can't connect to",
                                   server_->address.server.to_string(), reason));
    }

    std::shared_ptr<remote_server::impl> server_;
    events events_;
    websocket::stream<Transport, /*deflateSupported=*/false> socket_;
    websocket::response_type reply_;
    beast::flat_buffer input_;
    std::list<std::string> send_queue_;
    bool is_open_ = false, has_ended_ = false;
};

}  // namespace

remote_server::remote_server(const common::server_url& address) : impl_(std::make_shared<impl>()) {
    impl_->address = address;
    const auto& host = address.server.host;
    impl_->bare_host = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
    impl_->target = address.path + "ws" + address.get_query_string();

    asio::io_context context;
    asio::ip::tcp::resolver resolver(context);
    error_code error;
    for (const auto& entry : resolver.resolve(impl_->bare_host, std::to_string(address.get_port()),
                                              asio::ip::tcp::resolver::numeric_service, error)) {
        impl_->endpoints.push_back(entry.endpoint());
    }
    if (error) throw std::runtime_error(std::format("can't resolve the host {}: {}", host, error.message()));

    if (!address.is_secure) return;
    impl_->tls.emplace(asio::ssl::context::tls_client);
    impl_->tls->set_default_verify_paths();
    impl_->tls->set_verify_mode(asio::ssl::verify_peer);
}

std::shared_ptr<websocket_client> remote_server::connect(common::event_loop& loop,
                                                         websocket_client::events handlers) const {
    const auto open = [&](auto connection) -> std::shared_ptr<websocket_client> {
        connection->open(loop);
        return connection;
    };
    auto executor = loop.get_context().get_executor();
    if (!impl_->tls)
        return open(std::make_shared<beast_websocket_client<common::tcp_socket>>(impl_, std::move(handlers), executor));
    return open(
        std::make_shared<beast_websocket_client<tls_socket>>(impl_, std::move(handlers), executor, *impl_->tls));
}

}  // namespace quadscope::client
