#include "http/connection_quota.hpp"

#include <format>

namespace quadscope::http {

std::expected<connection_quota::slot, std::string> connection_quota::acquire_slot(const std::string& client_address,
                                                                                  bool is_controller) {
    const std::scoped_lock lock(mutex_);
    if (total_count_ >= limits_.max_connections + (is_controller ? limits_.get_spare_connections() : 0)) {
        return std::unexpected(std::format("the server is at its limit of {} connections", limits_.max_connections));
    }
    const auto address = counts_.try_emplace(client_address, 0).first;
    if (const auto limit = limits_.get_connections_per_address(); !is_controller && address->second >= limit) {
        return std::unexpected(std::format("this client address is at its limit of {} connections", limit));
    }
    ++address->second;
    ++total_count_;
    return slot(this, {address});
}

void connection_quota::slot_releaser::operator()(connection_quota* quota) const {
    const std::scoped_lock lock(quota->mutex_);
    --quota->total_count_;
    if (--address->second == 0) quota->counts_.erase(address);
}

}  // namespace quadscope::http
