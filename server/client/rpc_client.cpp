#include "client/rpc_client.hpp"

#include <format>

namespace quadscope::client {

using protocol::json;

rpc_client::rpc_client(const common::server_url& address) {
    const remote_server server(address);
    websocket_client::events events{
        .on_open = [this] { resolve_pending(""); },
        .on_message = [this](std::string_view text,
                             bool is_binary) { is_binary ? socket_->read() : resolve_pending(text); },
        .on_end =
            [this](const std::string& reason) {
                end_reason_ = reason;
                resolve_pending("");
            }};
    try {
        run_and_wait([&] { socket_ = server.connect(loop_, events); });
    } catch (...) {
        loop_.stop();
        throw;
    }
}

void rpc_client::resolve_pending(std::string_view text) {
    auto pending_result = std::exchange(pending_result_, nullptr);
    if (!pending_result) return;
    if (end_reason_) {
        pending_result->set_exception(std::make_exception_ptr(std::runtime_error(*end_reason_)));
    } else {
        pending_result->set_value(std::string(text));
    }
}

std::string rpc_client::run_and_wait(std::function<void()> request) {
    auto promise = std::make_shared<std::promise<std::string>>();
    auto text = promise->get_future();
    loop_.post([this, promise = std::move(promise), request = std::move(request)] {
        pending_result_ = promise;
        end_reason_ ? resolve_pending("") : request();
    });
    return text.get();
}

json rpc_client::receive_message() {
    return protocol::parse_message(run_and_wait([this] { socket_->read(); }), max_reply_depth);
}

json rpc_client::call(std::string_view method, const json& params) {
    loop_.post([this, text = protocol::format_request(1, method, params)] { socket_->send(text); });
    auto reply = receive_message();
    while (!reply.contains("id")) reply = receive_message();
    if (!reply.contains("error")) return std::move(reply["result"]);
    const int code = reply["error"]["code"];
    const bool needs_token = code == static_cast<int>(protocol::error_code::unauthorized);
    throw std::runtime_error(std::format("{} ({}){}", reply["error"]["message"].get<std::string>(), code,
                                         needs_token ? "\nHere, give it as --token or QUADSCOPE_TOKEN." : ""));
}

json rpc_client::wait_for_notification(std::string_view notification) {
    auto message = receive_message();
    while (message["method"] != notification) message = receive_message();
    return std::move(message["params"]);
}

}  // namespace quadscope::client
