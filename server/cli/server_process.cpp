#include "cli/server_process.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <format>
#include <print>

#include "cli/option_parsing.hpp"
#include "common/emergency_reserve.hpp"
#include "common/process_limits.hpp"
#include "common/system_info.hpp"

namespace quadscope::cli {
namespace {

constexpr unsigned max_socket_threads = 16;

}  // namespace

server_process::server_process(const network_options& options)
    : options_(options),
      open_file_limit_(common::raise_open_file_limit()),
      address_(http::bind_address::resolve(options.host)) {
    // A closed log pipe must not terminate the server.
    std::signal(SIGPIPE, SIG_IGN);
    common::install_emergency_reserve();
    spdlog::set_default_logger(spdlog::stderr_color_mt("quadscope"));
    spdlog::set_pattern("%Y-%m-%d %T %^%l%$ %v");
}

auth::access_options server_process::get_access_options() const {
    auth::access_options access{.is_bound_to_loopback = address_.is_loopback, .machine_name = common::get_host_name()};
    if (!options_.public_url.empty()) access.public_url = parse_url("--public-url", options_.public_url);
    for (const auto& name : split_words(options_.allowed_hosts)) {
        const auto allowed = common::authority::parse(name);
        if (!allowed || allowed->host.find('*') != std::string::npos) {
            throw std::invalid_argument(std::format("--allow-host must be a host name, such as lab.example.org, got {}",
                                                    protocol::quote(name)));
        }
        access.allowed_hosts.push_back(allowed->host);
    }
    return access;
}

resources::server_limits server_process::get_limits() const {
    resources::server_limits limits;
    // The threads of docs/architecture.md: a fixed dozen, and three pools of up to one for each core.
    const auto thread_count = 12 + 3 * common::count_usable_cores();
    // The last fifth is for connections, the allocator's free pages and the error of the estimates.
    limits.memory_bytes = options_.memory_limit_bytes.value_or(common::get_usable_memory_bytes(thread_count) / 5 * 4);
    // Each event loop has three descriptors, and the spare connections need theirs too.
    constexpr std::size_t own_descriptor_count = 160;
    const auto socket_count =
        std::max(open_file_limit_ - std::min(open_file_limit_, own_descriptor_count), open_file_limit_ / 2);
    limits.max_connections = std::min(limits.max_connections, socket_count / 13 * 12);
    return limits;
}

std::unique_ptr<http::listener> server_process::listen(api::backend& server) const {
    auto listener = std::make_unique<http::listener>(server, address_, options_.port,
                                                     std::min(common::count_usable_cores(), max_socket_threads));
    server.address_info = {listener->get_local_url(), common::is_in_container(), [is_any = address_.is_any] {
                               return is_any ? common::find_network_address() : std::nullopt;
                           }};
    return listener;
}

void server_process::run(http::listener& listener, const api::backend& server, const std::string& startup_line) const {
    stop_signal_.disable_immediate_exit();
    listener.start();
    std::println("{}", startup_line);
    std::fflush(stdout);
    spdlog::info("listening on {}", address_.ip);
    if (server.limits.max_connections < resources::server_limits().max_connections) {
        spdlog::warn("the limit on open files allows only {} connections; raise it for more",
                     server.limits.max_connections);
    }
    stop_signal_.wait();
    spdlog::info("stopping");
}

}  // namespace quadscope::cli
