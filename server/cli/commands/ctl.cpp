#include <unistd.h>

#include "cli/option_parsing.hpp"
#include "cli/row_printer.hpp"
#include "cli/terminal.hpp"
#include "client/rpc_client.hpp"

namespace quadscope::cli {
namespace {

using protocol::json;

void call_once(const ctl_options& options) {
    const auto params = parse_params(options.assignments);
    const auto result = client::rpc_client(get_server_url(options.remote)).call(options.method, params);
    const auto text = protocol::to_text(result);
    if (isatty(STDOUT_FILENO) == 0) return print_line(text);
    // Indent the output on a terminal, unless long arrays would produce thousands of lines.
    constexpr std::size_t max_indented_bytes = 2000;
    print_line(to_printable(text.size() <= max_indented_bytes ? result.dump(2) : text));
}

void run_watch(const ctl_options& options) {
    auto params = parse_params(options.assignments);
    params.emplace("hz", options.hz);
    client::rpc_client connection(get_server_url(options.remote));
    connection.call("stats.subscribe", params);
    row_printer printer(options.is_csv, {"tick"});
    for (std::size_t line = 0; line != options.lines; ++line) printer.print(connection.wait_for_notification("stats"));
}

}  // namespace

void run_ctl(const ctl_options& options) {
    if (options.method == "watch") return run_watch(options);
    if (options.method == "sweep") return run_sweep(options);
    call_once(options);
}

}  // namespace quadscope::cli
