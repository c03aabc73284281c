#pragma once

#include <deque>
#include <list>
#include <map>

#include "api/local_backend.hpp"
#include "api/rpc_message.hpp"
#include "relay/transport/messages.hpp"

namespace quadscope::relay {

/// The origin's state for one edge: its channel, subscriptions and pending calls. Used only on the relay thread.
class edge_session : public std::enable_shared_from_this<edge_session> {
public:
    edge_session(api::local_backend& backend, common::event_loop& loop, std::size_t max_packet_bytes,
                 std::function<void(std::string_view)> publish);

    /// Throws if `packet` is out of sequence or invalid. The caller must then disconnect the edge.
    void receive(std::string_view packet);
    /// Call it once per heartbeat interval. Returns false if the edge has timed out.
    bool on_heartbeat();

private:
    using request_id = std::int64_t;

    /// The state of a subscription or a pending call. Each operation uses only some of the members.
    struct request_state {
        std::function<outgoing_message()> make_latest_message;  ///< Called when the window has capacity.
        std::list<rooms::room_interface::usage_guard> usage_guards;
        std::optional<common::latest_value_channel<rooms::room_notification>::subscription> notifications;
        std::optional<common::latest_value_channel<rooms::encoded_frame>::subscription> frames;
        std::weak_ptr<const rooms::encoded_frame> last_frame;
    };

    struct remote_client;

    void report_status();
    void authorize(request_id id, const json& head);
    void update_usage(request_id id, const json& head);
    void send_frames(request_id id, const json& head);
    void send_stats(request_id id, const json& head);
    void poll_stats(request_id id, const std::shared_ptr<rooms::local_room>& room, double sent_time_ms);
    // The session may end while these are suspended, so they refer to it through `weak`.
    static common::task<> run_call(std::weak_ptr<edge_session> weak, request_id id,
                                   std::unique_ptr<remote_client> client, std::string text);
    static common::task<> run_transfer(std::weak_ptr<edge_session> weak, request_id id,
                                       std::unique_ptr<remote_client> client, api::transfer_request request);
    void start_request(request_id id, message received, bool is_call);

    std::shared_ptr<const rooms::auth_context> create_auth_context(const json& head) const;
    void send_reply(request_id id, outgoing_message reply, const rooms::room_interface* room = nullptr);
    void set_latest_message(request_id id, std::function<outgoing_message()> make_latest);
    std::optional<outgoing_message> take_ready_message();

    api::local_backend& backend_;
    common::event_loop& loop_;
    message_channel channel_;
    json status_;
    std::map<request_id, request_state> requests_;
    std::map<request_id, std::weak_ptr<rooms::room_interface>> authorized_rooms_;
    std::deque<request_id> ready_ids_;
};

}  // namespace quadscope::relay
