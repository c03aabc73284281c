#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <format>
#include <print>

#include "cli/allocator.hpp"
#include "cli/commands.hpp"
#include "cli/option_parsing.hpp"
#include "cli/terminal.hpp"
#include "protocol/rpc/text_format.hpp"
#include "tuner/workload.hpp"

namespace quadscope::cli {
namespace {

constexpr int exit_failure = 1, exit_usage_error = 2;
constexpr const char* reader_group = "Reading the file";

/// CLI::Range accepts NaN, and its messages show six decimals.
template <class T>
CLI::Validator make_range_validator(T min_value, T max_value) {
    const auto allowed = std::format("{} from {} to {}", std::is_integral_v<T> ? "a whole number" : "a number",
                                     protocol::format_number(min_value), protocol::format_number(max_value));
    return {[=](const std::string& text) {
                T value{};
                const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
                const bool is_valid = error == std::errc() && end == text.data() + text.size() && value >= min_value &&
                                      value <= max_value;
                return is_valid ? std::string() : std::format("must be {}, got {}", allowed, text);
            },
            ""};
}

/// An unset variable in `--token "$TOKEN"` must not leave control open.
std::string validate_not_empty(const std::string& text) {
    return text.empty() ? "must not be empty" : "";
}

std::string get_environment_name(const CLI::Option& option) {
    auto name = "QUADSCOPE_" + option.get_lnames().front();
    std::ranges::transform(name, name.begin(),
                           [](char character) { return character == '-' ? '_' : std::toupper(character); });
    return name;
}

/// The options of the file reader, under the names that an upload gives them.
void add_reader_options(CLI::App& command, std::map<std::string, std::string>& reader_options) {
    const auto make_setter = [&](const std::string& name) {
        return [&reader_options, name](const std::string& value) { reader_options[name] = value; };
    };
    for (const auto& [name, help] : std::initializer_list<std::pair<std::string, std::string>>{
             {"format", "csv, geojson, json or png [by the file's name]"},
             {"x", "The column of x or longitude [by its name]"},
             {"y", "The column of y or latitude [by its name]"},
             {"id", "The column of ids"},
             {"time", "The column of times, to play the rows"},
             {"decimal", "comma or point, where 1,234 could be either"},
             {"antimeridian", "straight, or shortest to take long GeoJSON edges across longitude 180 [straight]"},
             {"encoding", "The file's encoding [UTF-8]"}}) {
        command.add_option_function<std::string>("--" + name, make_setter(name), help)->group(reader_group);
    }
    command
        .add_option_function<std::string>("--geographic", make_setter("geographic"),
                                          "Whether x and y are longitude and latitude")
        ->type_name("true|false")
        ->expected(0, 1)
        ->default_str("true")
        ->group(reader_group);
}

void read_from_environment(std::initializer_list<CLI::Option*> options) {
    for (auto* option : options) option->envname(get_environment_name(*option));
}

void add_network_options(CLI::App& command, network_options& options) {
    read_from_environment({
        command
            .add_option("--host", options.host, "Address to listen on; 0.0.0.0 accepts connections from other devices")
            ->capture_default_str(),
        command.add_option("--port", options.port, "Port; 0 selects a free one")
            ->capture_default_str()
            ->check(make_range_validator(0, 65535)),
        command.add_option("--public-url", options.public_url, "The page's address behind a proxy"),
        command.add_option("--allow-host", options.allowed_hosts, "An additional allowed host name; repeatable")
            ->delimiter(','),
        command
            .add_option_function<std::string>(
                "--memory-limit",
                [&](const std::string& text) { options.memory_limit_bytes = parse_byte_count("--memory-limit", text); },
                "The memory budget, such as 2GiB [80 % of what the process may use]")
            ->type_name("BYTES"),
    });
}

CLI::Option* add_broker_options(CLI::App& command, relay::broker_options& options) {
    const auto add = [&](const char* name, std::string& value, const char* help) {
        auto* option = command.add_option(name, value, help)->group("Origin and edges");
        return option->envname(get_environment_name(*option));
    };
    auto* urls = add("--nats", options.urls, "The broker: nats://HOST:PORT, or tls://USER:PASSWORD@HOST")
                     ->check(validate_not_empty);
    add("--name", options.name, "The origin's name on the broker")->capture_default_str();
    add("--nats-creds", options.credentials_file, "A NATS credentials file")->check(CLI::ExistingFile);
    add("--nats-ca", options.ca_file, "The certificates to trust for TLS [the system's]")->check(CLI::ExistingFile);
    auto* certificate = add("--nats-cert", options.certificate_file, "A client certificate")->check(CLI::ExistingFile);
    certificate->needs(add("--nats-key", options.key_file, "The client certificate's private key")
                           ->check(CLI::ExistingFile)
                           ->needs(certificate));
    read_from_environment(
        {command.add_flag("--nats-plaintext", options.allows_plaintext, "Allow a broker beyond loopback without TLS")
             ->group("Origin and edges")});
    return urls;
}

void add_serve_command(CLI::App& app, serve_options& options) {
    auto& command = *app.add_subcommand("serve", "Run the simulation and serve its page.");
    add_network_options(command, options.network);
    read_from_environment({
        command.add_option("--scene", options.scene, "Scene to start with [points]"),
        command.add_option("--data", options.data, "A CSV, GeoJSON, JSON or PNG file to start with"),
        command.add_option("--set", options.settings, "A scene parameter, as name=value; repeatable")->delimiter(','),
        command.add_option("--threads", options.threads, "Maximum number of threads for a tick [all cores]")
            ->check(make_range_validator(1, 1024)),
        command.add_option("--token", options.token, "The token that gives control; turns the check on")
            ->check(validate_not_empty),
        command.add_flag("--open-control", options.open_control, "Give control to every viewer"),
        command.add_flag("--private", options.is_private, "Require a token for watching, too"),
        command.add_option("--watch-token", options.watch_token,
                           "The main room's watch token under --private [random]"),
        command.add_flag("--public-data", options.is_data_public, "Let watchers see a user's data without a token"),
        command
            .add_option("--guest-rooms", options.guest_rooms, "Maximum number of guest rooms; 0 disables them [100]")
            ->check(make_range_validator(0, 10'000)),
    });
    add_reader_options(command, options.reader);
    for (auto* option :
         command.get_options([](CLI::Option* candidate) { return candidate->get_group() == reader_group; })) {
        read_from_environment({option});
    }
    add_broker_options(command, options.network.broker);
    command.callback([&] { run_serve(options); });
}

void add_edge_command(CLI::App& app, network_options& options) {
    auto& command = *app.add_subcommand("edge", "Serve more viewers of a 'serve --nats' that runs elsewhere.");
    add_network_options(command, options);
    add_broker_options(command, options.broker)->required();
    command.callback([&] { run_edge(options); });
}

void add_remote_options(CLI::App& command, remote_options& options) {
    command.add_option("--url", options.url, "The URL that serve printed")->capture_default_str();
    command.add_option("--room", options.room, "Room id [the URL's, or main]");
    command.add_option("--token", options.token, "Token [the URL's]")->envname("QUADSCOPE_TOKEN");
}

void add_ctl_command(CLI::App& app, ctl_options& options) {
    auto& command = *app.add_subcommand("ctl", "Call a running server.");
    add_remote_options(command, options.remote);
    command.add_option("method", options.method, "A call such as stats.get; or watch; or sweep")->required();
    command.add_option("params", options.assignments, "name=value; a value is JSON if it parses, else a string");
    command.add_flag("--csv", options.is_csv, "watch, sweep: print CSV instead of JSON lines");
    command.add_option("--hz", options.hz, "watch: lines a second")
        ->capture_default_str()
        ->check(make_range_validator(0.1, 60.0));
    command.add_option("--lines", options.lines, "watch: stop after this many")
        ->check(make_range_validator(1, 1'000'000'000));
    command.add_option("--samples", options.samples, "sweep: rounds; each time printed is their median")
        ->capture_default_str()
        ->check(make_range_validator(1, 1000));
    command.footer(
        "Examples:\n"
        "  quadscope ctl params.set count=10000 index=grid\n"
        "  quadscope ctl query.box 'box=[0.4,0.4,0.6,0.6]'\n"
        "  quadscope ctl watch --csv\n"
        "  quadscope ctl sweep capacity=1,2,4,8");
    command.callback([&] { run_ctl(options); });
}

void add_loadtest_command(CLI::App& app, loadtest_options& options) {
    auto& command = *app.add_subcommand("loadtest", "Measure a running server with real viewers.");
    command.option_defaults()->always_capture_default();
    add_remote_options(command, options.remote);
    command.add_option("--viewers", options.viewers, "Number of viewers")->check(make_range_validator(1, 100'000));
    command.add_option("--seconds", options.seconds, "Duration of the measurement")
        ->check(make_range_validator(0.1, 86'400.0));
    command.add_option("--fps", options.fps, "Frame rate that each viewer requests")
        ->check(make_range_validator(0.1, 60.0));
    command.add_option("--slow", options.slow_fraction, "Fraction of viewers that render only six frames per second")
        ->check(make_range_validator(0.0, 1.0));
    command.add_option("--width", options.width, "Viewport width, in device pixels")
        ->check(make_range_validator(1, 16'384));
    command.add_option("--height", options.height, "Viewport height, in device pixels")
        ->check(make_range_validator(1, 16'384));
    command.option_defaults()->always_capture_default(false);
    command.add_option("--min-fps", options.min_fps, "Fail if a healthy viewer gets fewer frames a second")
        ->check(make_range_validator(0.0, 1e6));
    command.add_option("--max-age-ms", options.max_age_ms, "Fail if the healthy viewers' p99 frame age is greater")
        ->check(make_range_validator(0.0, 1e9));
    command.add_option("--threads", options.threads, "The generator's threads [half the cores]")
        ->check(make_range_validator(1, 1024));
    command.add_flag("--json", options.is_json, "Print JSON instead of a table");
    command.callback([&] { run_loadtest(options); });
}

void add_tune_command(CLI::App& app, tune_options& options) {
    auto& command = *app.add_subcommand("tune", "Find the fastest index and settings for a file's items.");
    command.add_option("file", options.path, "A CSV, GeoJSON or JSON file")->required();
    command.add_option("--workload", options.workload, "The kind of query [box]")
        ->check(
            CLI::IsMember(std::vector<std::string>(tuner::query_kind_names.begin(), tuner::query_kind_names.end())));
    command.add_option("--k", options.k, "The neighbours that a nearest query finds [10]")
        ->check(make_range_validator(1, static_cast<int>(tuner::max_k)));
    command
        .add_option("--query-size", options.query_size,
                    "The side of a box query, or the radius, in the data's units [one that finds about 10 items]")
        ->check(make_range_validator(0.0, std::numeric_limits<double>::max()));
    command.add_option("--queries", options.queries, "Queries for each rebuild [a tenth of the items]")
        ->check(make_range_validator(1, 1'000'000'000));
    command.add_flag("--float", options.is_float, "Measure with float coordinates instead of double");
    command.add_flag("--json", options.is_json, "Print JSON instead of a table");
    add_reader_options(command, options.reader);
    command.callback([&] { run_tune(options); });
}

/// CLI11 repeats arguments that it did not expect, and one may be the broker's URL.
std::string redact_credentials(std::string text) {
    if (const auto scheme_end = text.find("://"), at_sign = text.rfind('@');
        scheme_end < at_sign && at_sign != std::string::npos) {
        text.replace(scheme_end + 3, at_sign - scheme_end - 3, "...");
    }
    return text;
}

int report_error(int status, const std::string& message) {
    print_notice(message);
    return status;
}

}  // namespace

int run(int argc, char** argv) {
    CLI::App app("Live visualization of spatial indexes.", "quadscope");
    app.set_version_flag("--version", "quadscope " QUADSCOPE_VERSION);
    app.require_subcommand(0, 1);
    serve_options serve_arguments;
    network_options edge_arguments;
    ctl_options ctl_arguments;
    loadtest_options loadtest_arguments;
    tune_options tune_arguments;
    add_serve_command(app, serve_arguments);
    add_edge_command(app, edge_arguments);
    add_ctl_command(app, ctl_arguments);
    add_loadtest_command(app, loadtest_arguments);
    add_tune_command(app, tune_arguments);
    try {
        set_up_allocator();
        app.parse(argc, argv);
        if (!app.get_subcommands().empty()) return 0;
        std::print(stderr, "{}", app.help());
        return exit_usage_error;
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        return report_error(exit_usage_error, std::format("{}\nRun with --help for the commands and options.",
                                                          redact_credentials(error.what())));
    } catch (const std::invalid_argument& error) {
        return report_error(exit_usage_error, error.what());
    } catch (const std::exception& error) {
        return report_error(exit_failure, error.what());
    }
}

}  // namespace quadscope::cli
