#include "api/file_transfer.hpp"

#include <format>

#include "api/client_context.hpp"
#include "common/request_error.hpp"

namespace quadscope::api {
namespace {

using common::error_kind;

unsigned get_http_status(error_kind kind) {
    switch (kind) {
        case error_kind::unauthorized:
            return 401;
        case error_kind::unsupported:
            return 404;
        case error_kind::message_too_large:
        case error_kind::result_too_large:
        case error_kind::memory_budget_exceeded:
            return 413;
        case error_kind::call_rate_exceeded:
        case error_kind::server_busy:
        case error_kind::too_many_rooms:
            return 429;
        case error_kind::origin_unavailable:
            return 503;
        case error_kind::internal:
            return 500;
        default:
            return 400;
    }
}

}  // namespace

common::expected<> check_upload(const client_context& client, std::size_t bytes) {
    if (auto access = client.check_access(auth::access_level::control_room, "PUT /data"); !access) return access;
    if (bytes <= client.get_limits().max_upload_bytes) return {};
    return common::make_error(
        common::error_kind::message_too_large,
        std::format("an upload is limited to {} MiB{}", client.get_limits().max_upload_bytes / resources::mebibyte,
                    client.has_access(auth::access_level::control_main) ? "" : " without control of the main room"));
}

task<transfer_reply> run_transfer(const client_context& client, transfer_request request) {
    try {
        co_return co_await client.server.dispatch_transfer(client, std::move(request));
    } catch (const std::exception&) {
        co_return make_error_reply(client.server.metrics.count_exception());
    }
}

transfer_reply make_json_reply(unsigned status, std::string text) {
    return {status, {"application/json", "", std::make_shared<const std::string>(std::move(text) + '\n')}};
}

transfer_reply make_error_reply(unsigned status, std::string_view message, protocol::json details) {
    details["message"] = message;
    return make_json_reply(status, protocol::to_text({{"error", std::move(details)}}));
}

transfer_reply make_error_reply(const common::request_error& error) {
    return make_error_reply(get_http_status(error.kind), error.what(),
                            error.details.empty() ? protocol::json() : protocol::json::parse(error.details));
}

transfer_reply make_file_reply(scenes::served_file file, std::string_view if_none_match) {
    if (file.etag.empty() || if_none_match.find(file.etag) == std::string_view::npos) return {200, std::move(file)};
    file.bytes = std::make_shared<const std::string>();
    return {304, std::move(file)};
}

}  // namespace quadscope::api
