#pragma once

#include <format>

#include "api/client_context.hpp"
#include "common/request_error.hpp"

namespace quadscope::http {

/// One upload's share of the memory budget, and of the bytes that all watchers' uploads may take together.
class upload_reservation {
public:
    /// Throws request_error if `declared_bytes` exceeds the client's limit or the available budget.
    upload_reservation(const api::client_context& client, std::size_t declared_bytes)
        : client_(client), memory_(std::make_shared<resources::memory_reservation>(client.get_memory_budget())) {
        common::throw_if_error(api::check_upload(client, declared_bytes));
        memory_->resize(declared_bytes, purpose);
        // A watcher's declared length is only checked. Holding it would let idle connections fill the budget.
        if (!client.has_access(auth::access_level::control_main)) memory_->set_bytes(0);
    }
    upload_reservation(const upload_reservation&) = delete;
    upload_reservation& operator=(const upload_reservation&) = delete;
    ~upload_reservation() { client_.server.watcher_upload_bytes -= counted_bytes_; }

    /// Throws request_error if `bytes` exceeds the client's limit or the available budget.
    void grow_to(std::size_t bytes) {
        common::throw_if_error(api::check_upload(client_, bytes));
        if (bytes > memory_->get_bytes()) memory_->resize(bytes, purpose);
        if (client_.has_access(auth::access_level::control_main)) return;
        auto& server = client_.server;
        server.watcher_upload_bytes += bytes - std::exchange(counted_bytes_, bytes);
        if (server.watcher_upload_bytes <= server.limits.max_buffered_upload_bytes) return;
        throw common::request_error(common::error_kind::server_busy,
                                    std::format("watchers' uploads are at their limit of {} MiB; try again shortly",
                                                server.limits.max_buffered_upload_bytes / resources::mebibyte));
    }

    const std::shared_ptr<resources::memory_reservation>& get_reservation() const { return memory_; }

private:
    static constexpr std::string_view purpose = "the upload";

    const api::client_context& client_;
    std::shared_ptr<resources::memory_reservation> memory_;
    std::size_t counted_bytes_ = 0;
};

}  // namespace quadscope::http
