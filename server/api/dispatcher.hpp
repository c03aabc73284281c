// Takes one call from its envelope to its reply, for both WebSocket and HTTP.
#pragma once

#include "api/handlers.hpp"
#include "protocol/rpc/call_schema.hpp"

namespace quadscope::api {

struct method_definition {
    method_handler handler;
    protocol::value_schema params;
};

/// Returns null for an unknown `name`.
const method_definition* find_method(std::string_view name);

// These two check the client's rate limits, run the call, and return its reply, which is empty for a notification.
// They never throw: a failure becomes the reply.
task<std::string> run_call(client_context& client, protocol::request call);
/// For a method that has `is_out_of_band`.
std::string run_out_of_band_call(client_context& client, const protocol::request& call);

/// For a backend: checks the access level and the parameters, and runs the handler in this process.
task<std::string> run_local_call(client_context& client, const method_definition& method, protocol::request& call);

/// Counts `error`, and returns the reply to the call with this `id`.
std::string reject_call(backend& server, const std::optional<json>& id, const common::request_error& error);
/// The same for the current exception.
std::string format_exception_reply(backend& server, const std::optional<json>& id);

}  // namespace quadscope::api
