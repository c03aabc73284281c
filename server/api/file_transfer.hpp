// Uploads and downloads, independent of the transport.
#pragma once

#include <string>

#include "common/task.hpp"
#include "resources/memory_budget.hpp"
#include "resources/server_metrics.hpp"
#include "scenes/scene.hpp"

namespace quadscope::api {

class client_context;

struct transfer_request {
    std::string name;  ///< The path, without its slash.
    scenes::query_parameters params;
    std::string content_type, if_none_match;
    std::string body;
    std::shared_ptr<resources::memory_reservation> body_memory;  ///< Null unless the connection has reserved it.

    bool is_upload() const { return name == "data"; }
};

struct transfer_reply {
    unsigned status;  ///< As in HTTP.
    scenes::served_file file;
};

/// Fails unless `client` may upload a file of `bytes` bytes.
common::expected<> check_upload(const client_context& client, std::size_t bytes);

/// Passes `request` to the client's backend, and returns a failure as an error reply.
common::task<transfer_reply> run_transfer(const client_context& client, transfer_request request);

transfer_reply make_json_reply(unsigned status, std::string text);
/// The body is the object `error`, with `message` and the members of `details`.
transfer_reply make_error_reply(unsigned status, std::string_view message, protocol::json details = {});
transfer_reply make_error_reply(const common::request_error& error);
/// Returns status 304 without a body if `if_none_match` contains the file's ETag.
transfer_reply make_file_reply(scenes::served_file file, std::string_view if_none_match);

}  // namespace quadscope::api
