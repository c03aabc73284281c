#include "relay/edge/edge_backend.hpp"

#include "api/dispatcher.hpp"
#include "auth/tokens.hpp"
#include "common/request_error.hpp"

namespace quadscope::relay {
namespace {

using common::error_kind;
using auth_state = rooms::auth_context::auth_state;

constexpr auto download_lifetime = std::chrono::seconds(30);

std::shared_ptr<const std::string> serialize_call(const protocol::request& call) {
    return std::make_shared<const std::string>(
        call.id ? protocol::format_request(*call.id, call.method, call.params)
                : protocol::format_notification(call.method, protocol::to_text(call.params)));
}

auth::access_options mark_as_edge(auth::access_options options) {
    options.is_edge = true;
    return options;
}

}  // namespace

struct edge_backend::cached_auth : std::enable_shared_from_this<cached_auth> {
    cached_auth(std::shared_ptr<remote_room> proxy, std::string token, origin_connection& origin)
        : room(std::move(proxy)), context(room, std::move(token)), subscription(origin) {}

    auth_context_ptr get_shared_context() {
        return context.state == auth_state::room_ended ? nullptr : auth_context_ptr(shared_from_this(), &context);
    }

    const std::shared_ptr<remote_room> room;
    rooms::auth_context context;
    origin_connection::subscription_handle subscription;
    bool is_resolved = false;  ///< The origin has replied, or is unavailable.
    std::vector<std::function<void(auth_context_ptr)>> waiters;
};

edge_backend::edge_backend(const broker_options& broker, auth::access_options options,
                           const resources::server_limits& configured_limits)
    : backend(mark_as_edge(std::move(options)), configured_limits),
      origin_(std::make_shared<origin_connection>(broker)) {
    origin_->start();
    origin_->get_event_loop().post([this] {
        find_auth_context(std::string(rooms::main_room_id), "",
                          [this](auth_context_ptr context) { main_auth_context_ = std::move(context); });
    });
    origin_->get_event_loop().post_periodic(std::chrono::seconds(1), [this] { erase_expired(); });
}

void edge_backend::stop() {
    backend::stop();
    origin_->stop();
}

void edge_backend::erase_expired() {
    const auto is_expired = [](const auto& entry) { return entry.second.expired(); };
    std::erase_if(rooms_, is_expired);
    std::erase_if(auth_cache_, is_expired);
    downloads_.evict_unused_since(common::clock::now() - download_lifetime);
}

template <class T, class Start>
common::task<T> edge_backend::wait_for_origin(Start start) {
    return common::wait_for_callback<T>([this, start = std::move(start)](const auto& resume) mutable {
        origin_->get_event_loop().post([start = std::move(start), resume] mutable { start(resume); });
    });
}

common::task<edge_backend::auth_context_ptr> edge_backend::authenticate(const std::string& room_id,
                                                                        const auth::auth_request& request) {
    if (room_id.size() > auth::max_token_bytes) co_return nullptr;
    co_return co_await authorize_token(room_id, std::string(request.bearer));
}

common::task<edge_backend::auth_context_ptr> edge_backend::authorize_token(const std::string& room_id,
                                                                           std::string token) {
    return wait_for_origin<auth_context_ptr>(
        [this, room_id, token = std::move(token)](const auto& done) { find_auth_context(room_id, token, done); });
}

void edge_backend::find_auth_context(const std::string& room_id, std::string token,
                                     std::function<void(auth_context_ptr)> done) {
    if (token.size() > auth::max_token_bytes) token.clear();
    auto& entry = auth_cache_[{room_id, token}];
    if (const auto cached = entry.lock()) {
        return cached->is_resolved ? done(cached->get_shared_context()) : cached->waiters.push_back(std::move(done));
    }
    auto room = rooms_[room_id].lock();
    if (!room) rooms_[room_id] = room = std::make_shared<remote_room>(room_id, *origin_, metrics);
    const auto cached = std::make_shared<cached_auth>(room, token, *origin_);
    entry = cached;
    cached->waiters.push_back(std::move(done));
    // The subscription owns the entry until the first reply. After that, the holders of its auth context own it.
    origin_->subscribe(cached->subscription.id, {{"op", "authorize"}, {"room", room_id}, {"token", token}},
                       [this, weak = entry, pending_owner = cached](const message* received) mutable {
                           if (const auto locked = weak.lock()) on_authorization(*locked, received);
                           pending_owner.reset();
                       });
}

void edge_backend::on_authorization(cached_auth& cached, const message* received) {
    if (received != nullptr && received->head.contains("not_found")) {
        cached.context.level = auth::access_level::none;
        cached.context.state = auth_state::room_ended;
    } else if (received != nullptr) {
        const protocol::param_reader reader(received->head);
        const auto granted = reader.get_integer("access_level", 0, static_cast<int>(auth::access_level::control_main));
        cached.room->update_world_info(received->head);
        cached.room->subscribe_to_changes();
        cached.context.level = static_cast<auth::access_level>(granted);
        cached.context.state = auth_state::valid;
    }
    cached.is_resolved = true;
    for (const auto& done : std::exchange(cached.waiters, {})) done(cached.get_shared_context());
}

common::task<std::string> edge_backend::dispatch_call(api::client_context& client, const api::method_definition& method,
                                                      protocol::request& call) {
    if (method.handler.runs_on_edge) co_return co_await api::run_local_call(client, method, call);
    const bool is_controller = client.has_access(auth::access_level::control_main);
    if (method.handler.has_large_result && !is_controller) common::throw_if_error(check_unsent_replies());
    const auto token =
        call.method == "control.unlock" && call.params.is_object() ? call.params.value("token", json()) : json();

    outgoing_message request;
    const auto serialize = [&] {
        request = make_message({{"op", "call"}, {"client", client.rate_limiters.client_address}}, serialize_call(call));
        call.params = json();
    };
    // Only a controller's call can be large enough for its serialization to block other sockets.
    if (is_controller) {
        co_await common::run_on(client.select_worker(), serialize);
    } else {
        serialize();
    }
    auto reply =
        co_await wait_for_origin<common::expected<message>>([&, context = client.get_auth_context()](const auto& done) {
            send_request(context, std::move(request), done);
        });
    if (!reply) co_return api::reject_call(*this, call.id, reply.error());
    if (token.is_string()) {
        if (auto unlocked = co_await authorize_token(client.room->get_id(), token))
            client.upgrade_access(std::move(unlocked));
    }
    co_return std::move(reply->body);
}

common::task<api::transfer_reply> edge_backend::dispatch_transfer(const api::client_context& client,
                                                                  api::transfer_request request) {
    return wait_for_origin<api::transfer_reply>(
        [this, context = client.get_auth_context(), request = std::move(request)](const auto& done) mutable {
            if (request.is_upload()) return forward_transfer(context, std::move(request), done);
            const auto fetch = [this, context, request](const std::string& etag,
                                                        const download_cache::reply_callback& on_fetched) {
                forward_transfer(context, {.name = request.name, .params = request.params, .if_none_match = etag},
                                 on_fetched);
            };
            const json key{context->room->get_id(), context->level.load(), request.name, request.params};
            downloads_.get_file(protocol::to_text(key), fetch, request.if_none_match, done);
        });
}

void edge_backend::forward_transfer(const auth_context_ptr& context, api::transfer_request request,
                                    const download_cache::reply_callback& done) {
    const bool is_watcher_download = !request.is_upload() && context->level < auth::access_level::control_main;
    const auto on_reply = [this, is_watcher_download, done](common::expected<message> received) {
        if (!received) {
            metrics.count_rejection(received.error().kind);
            return done(api::make_error_reply(received.error()));
        }
        auto reply = decode_transfer_reply(std::move(*received));
        if (is_watcher_download) reply.file.bytes = count_as_unsent(std::move(reply.file.bytes));
        done(std::move(reply));
    };
    if (is_watcher_download) {
        if (const auto available = check_unsent_replies(); !available)
            return on_reply(std::unexpected(available.error()));
    }
    send_request(context, encode_transfer_request(std::move(request)), on_reply);
}

void edge_backend::send_request(const auth_context_ptr& context, outgoing_message request,
                                const std::function<void(common::expected<message>)>& done) {
    const auto make_unavailable_error = [this](bool was_sent) {
        const auto cause = origin_->get_health_error().value_or("the origin is out of reach");
        const char* const consequence = was_sent
                                            ? "; the request may or may not have taken effect, and is not sent again"
                                            : "; nothing was changed";
        return std::unexpected(common::request_error(error_kind::origin_unavailable, cause + consequence,
                                                     protocol::to_text({{"was_forwarded", was_sent}})));
    };
    // `context` keeps the room in `rooms_`.
    const auto on_reply = [=, room = rooms_.at(context->room->get_id()).lock()](message* reply) {
        if (reply == nullptr) return done(make_unavailable_error(/*was_sent=*/true));
        if (reply->head.contains("not_found"))
            return done(common::make_error(error_kind::unsupported, "the room has ended"));
        room->update_world_info(reply->head);
        done(std::move(*reply));
    };
    request.head["room"] = context->room->get_id();
    request.head["token"] = context->token;
    if (!origin_->send_request(std::move(request), on_reply)) done(make_unavailable_error(/*was_sent=*/false));
}

}  // namespace quadscope::relay
