#include "api/session.hpp"

#include <format>
#include <ranges>

#include "common/internal_error.hpp"

namespace quadscope::api {
namespace {

/// After this many consecutive messages, the session yields to the thread's other sockets.
constexpr int max_messages_per_yield = 64;

}  // namespace

session::session(backend& server, common::event_loop& loop, std::shared_ptr<const rooms::auth_context> authorization,
                 client_rate_limiters& rate_limiters, std::function<void()> wake)
    : wake_(std::move(wake)), client_(server, loop, std::move(authorization), rate_limiters, wake_) {}

bool session::accepts_input(common::clock::time_point now) const {
    const auto& limits = client_.server.limits;
    return messages_.size() < limits.max_queued_messages && message_bytes_ <= get_max_message_bytes() &&
           replies_.size() < limits.max_queued_messages && client_.rate_limiters.input_bytes.is_available(now);
}

void session::receive(std::string_view text) {
    auto message = read_message(client_, text, message_bytes_);
    if (auto reply = try_run_out_of_band(client_, message)) return enqueue_reply(std::move(*reply));
    enqueue_message(std::move(message));
}

void session::report_unreceived(std::size_t byte_count) {
    const auto cause = common::report_internal_error(std::format("receiving {} bytes", byte_count), std::bad_alloc());
    const common::request_error error(common::error_kind::internal, "the server failed: " + cause);
    enqueue_message({.calls = {{.id = json(), .error = error}}});
}

void session::enqueue_message(rpc_message message) {
    message_bytes_ += message.bytes;
    messages_.push_back(std::move(message));
    start_tasks();
}

void session::start_tasks() {
    parse_ahead();
    if (can_run_message() && !std::exchange(is_running_, true))
        common::spawn_task(client_.loop, run_messages(shared_from_this()));
}

bool session::can_run_message() const {
    return !messages_.empty() && messages_.front().is_parsed &&
           reply_bytes_ <= client_.server.limits.max_unsent_reply_bytes;
}

task<> session::run_messages(std::shared_ptr<session> /*self*/) {
    for (int message_count = 1; can_run_message(); ++message_count) {
        auto reply = co_await run_message(client_, messages_.front());
        message_bytes_ -= messages_.front().bytes;
        messages_.pop_front();
        parse_ahead();
        enqueue_reply(std::move(reply));
        if (message_count % max_messages_per_yield == 0) co_await common::yield_to_loop();
    }
    is_running_ = false;
}

void session::parse_ahead() {
    // At most two, since a parsed message takes many times the memory of its text.
    for (auto& queued : messages_ | std::views::take(2)) {
        if (!queued.unparsed.empty()) common::spawn_task(client_.loop, parse_message(shared_from_this(), queued));
    }
}

task<> session::parse_message(std::shared_ptr<session> /*self*/, rpc_message& queued) {
    co_await parse_on_worker(client_, queued);
    start_tasks();
}

void session::enqueue_reply(std::shared_ptr<const std::string> text) {
    if (text) {
        reply_bytes_ += text->size();
        replies_.push_back(std::move(text));
    }
    wake_();
}

outgoing_message session::take_message() {
    if (replies_.empty()) {
        if (auto notification = client_.take_notification()) return {std::move(notification)};
        return {nullptr, client_.take_frame()};
    }
    outgoing_message reply{std::move(replies_.front())};
    replies_.pop_front();
    reply_bytes_ -= reply.text->size();
    // Calls may have been paused by `max_unsent_reply_bytes`.
    if (!is_running_ && can_run_message())
        client_.loop.post(common::bind_weak(weak_from_this(), &session::start_tasks));
    return reply;
}

}  // namespace quadscope::api
