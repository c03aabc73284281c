#include "http/shard.hpp"

namespace quadscope::http {

void shard::add(std::shared_ptr<connection> new_connection) {
    auto& added = *new_connection;
    added.position_ = connections_.insert(connections_.end(), std::move(new_connection));
    if (!std::exchange(is_timer_running_, true)) loop.post([this] { check_timeouts(); });
}

void shard::set_pending(connection& target, bool is_pending) {
    if (const auto position = std::exchange(target.pending_position_, std::nullopt)) pending_.erase(*position);
    if (is_pending) target.pending_position_ = pending_.insert(pending_.end(), &target);
}

void shard::evict_pending(std::size_t kept_count) {
    if (pending_.size() <= kept_count) return;
    server.metrics.count_rejection(resources::rejection_reason::connections);
    pending_.front()->abort_connection();
}

void shard::remove(connection& closed) {
    set_pending(closed, false);
    loop.post([this, position = closed.position_] { connections_.erase(position); });
}

void shard::increment_socket_count() {
    ++socket_count_;
    server.metrics.connections.Increment();
}

void shard::decrement_socket_count() {
    --socket_count_;
    server.metrics.connections.Decrement();
}

void shard::begin_shutdown() {
    for (const auto& open_connection : connections_) open_connection->begin_shutdown();
}

void shard::check_timeouts() {
    is_timer_running_ = !connections_.empty();
    const auto now = clock::now();
    if (is_timer_running_) loop.post_at(now + std::chrono::milliseconds(100), [this] { check_timeouts(); });
    for (const auto& open_connection : connections_) open_connection->check_timeouts(now);
}

}  // namespace quadscope::http
