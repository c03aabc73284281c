#include <spdlog/spdlog.h>

#include <format>

#include "api/local_backend.hpp"
#include "cli/option_parsing.hpp"
#include "cli/server_process.hpp"
#include "common/process_limits.hpp"
#include "relay/origin/origin_gateway.hpp"
#include "scenes/registry.hpp"

namespace quadscope::cli {
namespace {

/// `user_params` are those of --set, which take precedence over what the file determines.
rooms::scene_setup load_data(const serve_options& options, const protocol::json& user_params,
                             const scenes::scene_quota& quota, std::size_t memory_limit_bytes) {
    const auto reader = convert_to_usage_error([&] { return io::parse_read_options(options.reader); });
    auto file = io::read_from_disk(options.data, reader);
    resources::memory_reservation(
        std::make_shared<resources::memory_budget>("the server's memory budget", memory_limit_bytes))
        .resize(file.bytes.size() + scenes::estimate_load_bytes(file, resources::no_count_limit), "--data");
    const auto& descriptor = scenes::find_scene_for_file(file);
    auto loaded = descriptor.load_file(std::move(file), quota);
    if (!options.scene.empty() && options.scene != descriptor.name) {
        throw std::invalid_argument(std::format("--data gives the scene {}, but --scene is {}", descriptor.name,
                                                protocol::quote(options.scene)));
    }
    // The rest of the report quotes cells, which must not reach a log.
    const auto rejected_count = loaded.report.value("rejected", 0);
    const auto note_count = loaded.report.value("notes", protocol::json::array()).size();
    if (loaded.report.contains("loaded")) {
        spdlog::log(rejected_count > 0 ? spdlog::level::warn : spdlog::level::info,
                    std::format("read --data: {} rows loaded, {} rejected, {} notes; a controller finds the report on "
                                "the page and in room.describe",
                                loaded.report["loaded"].dump(), rejected_count, note_count));
    } else {
        spdlog::info(std::format("read --data: {}", loaded.report.value("message", "")));
    }
    return convert_to_usage_error([&] {
        loaded.params.update(user_params);
        return rooms::configure_loaded_scene(
            loaded, rooms::get_default_settings(descriptor).apply_user_changes(user_params, quota), quota);
    });
}

rooms::scene_setup create_named_scene(const serve_options& options, const protocol::json& user_params,
                                      const scenes::scene_quota& quota) {
    if (!options.reader.empty())
        throw std::invalid_argument(std::format("--{} needs --data", options.reader.begin()->first));
    const protocol::json params_json{{"scene", options.scene.empty() ? scenes::list_scene_names()[0] : options.scene}};
    return convert_to_usage_error([&] {
        return rooms::create_scene(scenes::read_scene(protocol::param_reader(params_json)), user_params, quota);
    });
}

rooms::room_registry::simulation_factory make_main_simulation_factory(const serve_options& options,
                                                                      std::size_t memory_limit_bytes) {
    return [&options, memory_limit_bytes](const scenes::scene_quota& quota) {
        const auto user_params = parse_params(split_words(options.settings));
        return rooms::simulation(options.data.empty() ? create_named_scene(options, user_params, quota)
                                                      : load_data(options, user_params, quota, memory_limit_bytes),
                                 quota);
    };
}

auth::access_options build_access_options(const serve_options& options, auth::access_options access) {
    check_token("--token", options.token);
    check_token("--watch-token", options.watch_token);
    if (!options.watch_token.empty() && (!options.is_private || options.watch_token == options.token)) {
        throw std::invalid_argument("--watch-token needs --private, and must differ from --token");
    }
    if (options.is_private && options.is_data_public)
        throw std::invalid_argument("--public-data and --private are mutually exclusive");
    access.token = options.token;
    access.watch_token = options.watch_token;
    access.open_control = options.open_control;
    access.is_private = options.is_private;
    access.is_data_public = options.is_data_public;
    return access;
}

/// Formats the only output line that may contain a token. It contains only generated tokens.
std::string format_startup_line(const serve_options& options, const auth::access_policy& access,
                                common::server_url link) {
    const auto plain_link = link.to_string();
    link.token = access.get_printable_token();
    if (access.is_open_to_server_user() && !link.token.empty()) {
        return std::format("quadscope is at {} and, for other users of this machine, at {}", plain_link,
                           link.to_string());
    }
    auto line = "quadscope is at " + link.to_string();
    if (options.is_private && options.watch_token.empty() && link.token != access.get_watch_token()) {
        link.token = access.get_watch_token();
        line += " and, to watch only, at " + link.to_string();
    }
    return line;
}

}  // namespace

void run_serve(const serve_options& options) {
    const server_process process(options.network);
    const auto cores = common::count_usable_cores();
    const auto tick_threads = options.threads == 0 ? cores : std::min(options.threads, cores);
    auto limits = process.get_limits();
    limits.guest_room.max_rooms = options.guest_rooms.value_or(limits.guest_room.max_rooms);
    api::local_backend server(make_main_simulation_factory(options, limits.memory_bytes), tick_threads,
                              build_access_options(options, process.get_access_options()), limits);
    // Must outlive the listener, whose shutdown needs running rooms.
    std::optional<relay::origin_gateway> gateway;
    const auto listener = process.listen(server);
    if (!options.network.broker.urls.empty()) gateway.emplace(server, options.network.broker);

    spdlog::info("serving the scene {}, with up to {} threads a tick and a memory budget of {} MiB",
                 server.registry.find(rooms::main_room_id)->get_snapshot()->get_descriptor().name, tick_threads,
                 limits.memory_bytes / resources::mebibyte);
    if (options.open_control && !options.token.empty()) spdlog::warn("--open-control has no effect with --token");
    process.run(*listener, server, format_startup_line(options, server.access, listener->get_local_url()));
}

}  // namespace quadscope::cli
