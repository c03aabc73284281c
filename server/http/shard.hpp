#pragma once

#include <atomic>
#include <list>
#include <memory>

#include "api/backend.hpp"
#include "common/event_loop.hpp"
#include "http/connection.hpp"
#include "http/connection_quota.hpp"

namespace quadscope::http {

/// One thread and its connections. Members may be used only on that thread unless documented otherwise.
class shard {
public:
    shard(api::backend& backend, connection_quota& shared_quota) : server(backend), quota(shared_quota) {}
    shard(const shard&) = delete;
    shard& operator=(const shard&) = delete;
    ~shard() { loop.stop(); }

    api::backend& server;
    connection_quota& quota;
    common::event_loop loop{"sockets"};

    void add(std::shared_ptr<connection> new_connection);
    /// Call it once for each connection. The connection is destroyed by a later job.
    void remove(connection& closed);

    /// A connection is pending from its accept until it has a slot of the quota.
    void set_pending(connection& target, bool is_pending);
    /// Aborts the oldest pending connection if more than `kept_count` are pending, so that idle sockets can't block a
    /// controller or a health check.
    void evict_pending(std::size_t kept_count);

    /// From any thread. A socket counts once from its accept to its end, though an upgrade gives it a new connection.
    void increment_socket_count();
    void decrement_socket_count();

    void begin_shutdown();

    /// From any thread.
    std::size_t get_socket_count() const { return socket_count_; }

private:
    void check_timeouts();

    std::list<std::shared_ptr<connection>> connections_;
    std::list<connection*> pending_;  ///< Oldest first.
    std::atomic<std::size_t> socket_count_ = 0;
    bool is_timer_running_ = false;
};

}  // namespace quadscope::http
