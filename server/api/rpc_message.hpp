#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/client_context.hpp"

namespace quadscope::api {

/// One call or a batch, from its text to its reply.
struct rpc_message {
    std::size_t bytes = 0;
    std::string unparsed;  ///< The text of a long message, until `parse_on_worker` starts.
    bool is_parsed = true;
    std::vector<protocol::request> calls;
    bool is_batch = false;
    std::shared_ptr<resources::memory_reservation> memory;  ///< For the parsed calls; null if they are small.
};

/// Counts `text` toward the client's input rate, and parses it if it is short. `queued_bytes` is the size of the
/// client's earlier messages that are still in memory. A failure becomes the error of each call.
rpc_message read_message(client_context& client, std::string_view text, std::size_t queued_bytes = 0);
task<> parse_on_worker(const client_context& client, rpc_message& message);

/// Runs the calls of a parsed message in order. Returns the reply, or null if all of them are notifications.
task<std::shared_ptr<const std::string>> run_message(client_context& client, rpc_message& message);
/// Returns the reply to an out-of-band call, which may be null, or nothing if `message` is anything else.
std::optional<std::shared_ptr<const std::string>> try_run_out_of_band(client_context& client,
                                                                      const rpc_message& message);
/// Reads and runs one message, for a client without a socket.
task<std::shared_ptr<const std::string>> answer_message(client_context& client, std::string_view text);

/// Counts the rejection of a message over the client's `max_message_bytes`, and returns its error.
common::request_error reject_oversized_message(const client_context& client);

}  // namespace quadscope::api
