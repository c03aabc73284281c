#include "api/backend.hpp"

#include <format>

#include "common/request_error.hpp"

namespace quadscope::api {

void backend::stop() {
    watcher_worker.stop();
    for (auto& worker : controller_workers) worker.stop();
}

std::shared_ptr<const std::string> backend::count_as_unsent(std::shared_ptr<const std::string> text) {
    text = resources::count_toward_budget(std::move(text), guest_memory);
    watcher_unsent_bytes += text->size();
    const auto* pointer = text.get();
    return {pointer,
            [this, text = std::move(text)](const std::string* released) { watcher_unsent_bytes -= released->size(); }};
}

common::expected<> backend::check_unsent_replies() const {
    if (watcher_unsent_bytes <= limits.max_buffered_reply_bytes) return {};
    return common::make_error(common::error_kind::server_busy,
                              std::format("watchers' unsent replies are at their limit of {} MiB; try again shortly",
                                          limits.max_buffered_reply_bytes / resources::mebibyte));
}

}  // namespace quadscope::api
