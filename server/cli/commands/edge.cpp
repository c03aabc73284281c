#include "cli/server_process.hpp"
#include "relay/edge/edge_backend.hpp"

namespace quadscope::cli {

void run_edge(const network_options& options) {
    const server_process process(options);
    relay::edge_backend server(options.broker, process.get_access_options(), process.get_limits());
    const auto listener = process.listen(server);
    process.run(*listener, server, "quadscope is at " + listener->get_local_url().to_string());
}

}  // namespace quadscope::cli
