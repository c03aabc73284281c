#pragma once

#include "api/backend.hpp"
#include "relay/edge/download_cache.hpp"
#include "relay/edge/remote_room.hpp"

namespace quadscope::relay {

/// The backend of an edge. It paces streams locally, and forwards each request that needs a scene or a token check to
/// the origin.
class edge_backend final : public api::backend {
public:
    /// Returns after the first attempt to connect to the origin. Throws what `broker::connect` throws.
    edge_backend(const broker_options& broker, auth::access_options options,
                 const resources::server_limits& configured_limits);
    ~edge_backend() override { stop(); }

    common::task<std::shared_ptr<const rooms::auth_context>> authenticate(const std::string& room_id,
                                                                          const auth::auth_request& request) override;
    common::task<std::string> dispatch_call(api::client_context& client, const api::method_definition& method,
                                            protocol::request& call) override;
    common::task<api::transfer_reply> dispatch_transfer(const api::client_context& client,
                                                        api::transfer_request request) override;
    void stop() override;

private:
    using auth_context_ptr = std::shared_ptr<const rooms::auth_context>;
    struct cached_auth;

    /// Returns the value that `start`, run on the event loop of `origin_`, passes to its argument.
    template <class T, class Start>
    common::task<T> wait_for_origin(Start start);
    common::task<auth_context_ptr> authorize_token(const std::string& room_id, std::string token);

    // These run only on the event loop of `origin_`.
    void find_auth_context(const std::string& room_id, std::string token, std::function<void(auth_context_ptr)> done);
    void on_authorization(cached_auth& cached, const message* received);
    void forward_transfer(const auth_context_ptr& context, api::transfer_request request,
                          const download_cache::reply_callback& done);
    /// Calls `done` with the origin's reply, or with the error for the client.
    void send_request(const auth_context_ptr& context, outgoing_message request,
                      const std::function<void(common::expected<message>)>& done);
    void erase_expired();

    const std::shared_ptr<origin_connection> origin_;
    std::map<std::string, std::weak_ptr<remote_room>> rooms_;
    std::map<std::pair<std::string, std::string>, std::weak_ptr<cached_auth>> auth_cache_;  ///< By room and token.
    auth_context_ptr main_auth_context_;  ///< Kept so that the page and `/healthz` never wait.
    download_cache downloads_;
};

}  // namespace quadscope::relay
