#include "api/local_backend.hpp"

#include <format>

#include "api/dispatcher.hpp"

namespace quadscope::api {
namespace {

json get_import_report(const rooms::room_snapshot& /*snapshot*/, json report) {
    return report;
}

task<transfer_reply> run_upload(const client_context& client, transfer_request request) {
    common::throw_if_error(check_upload(client, request.body.size()));
    const auto memory = request.body_memory
                            ? request.body_memory
                            : std::make_shared<resources::memory_reservation>(client.get_memory_budget());
    memory->set_bytes(request.body.size());
    client.local_room->record_activity();
    rooms::commands::load_file upload{std::move(request.body), std::move(request.content_type),
                                      std::move(request.params)};
    co_return make_json_reply(
        200, co_await client.local_room->apply(std::move(upload), client.select_worker(), *memory, get_import_report));
}

}  // namespace

std::shared_ptr<const rooms::auth_context> local_backend::create_auth_context(std::string_view room_id,
                                                                              const auth::auth_request& request) const {
    const auto room = registry.find(room_id);
    return room ? std::make_shared<const rooms::auth_context>(room,
                                                              access.get_access_level(request, room->get_credentials()))
                : nullptr;
}

task<std::shared_ptr<const rooms::auth_context>> local_backend::authenticate(const std::string& room_id,
                                                                             const auth::auth_request& request) {
    co_return create_auth_context(room_id, request);
}

task<std::string> local_backend::dispatch_call(client_context& client, const method_definition& method,
                                               protocol::request& call) {
    return run_local_call(client, method, call);
}

task<transfer_reply> local_backend::dispatch_transfer(const client_context& client, transfer_request request) {
    return request.is_upload() ? run_upload(client, std::move(request)) : run_download(client, std::move(request));
}

task<transfer_reply> local_backend::run_download(const client_context& client, transfer_request request) {
    common::throw_if_error(client.check_access(auth::access_level::watch, "GET /" + request.name));
    // Pass through the same loops as a change, so that the download is ordered after any change being prepared.
    co_await common::run_on(client.local_room->get_background_loop(), [] {});
    co_await common::run_on(client.local_room->get_tick_loop(), [] {});
    auto file = co_await read_on_worker(
        client, [&](const rooms::room_snapshot& snapshot, resources::memory_reservation& reservation) {
            if (!std::ranges::contains(snapshot.get_descriptor().file_names, request.name)) {
                throw common::request_error(
                    common::error_kind::unsupported,
                    std::format("the scene {} has no {}", snapshot.get_descriptor().name, request.name));
            }
            reservation.resize(estimate_export_bytes(snapshot), request.name);
            auto exported = snapshot.state->get_exportable()->export_file(request.name, request.params);
            // Count a file that the scene caches too, since a slow reader retains it after the scene has changed.
            if (!client.has_access(auth::access_level::control_main))
                exported.bytes = count_file_as_unsent(std::move(exported.bytes));
            return exported;
        });
    co_return make_file_reply(std::move(file), request.if_none_match);
}

std::shared_ptr<const std::string> local_backend::count_file_as_unsent(std::shared_ptr<const std::string> bytes) {
    return unsent_files_.get_or_create(bytes.get(), [&] {
        // In a holder, since the cache's weak pointer would keep the counting deleter, and with it the bytes.
        const auto holder = std::make_shared<std::shared_ptr<const std::string>>(count_as_unsent(bytes));
        return std::shared_ptr<const std::string>(holder, bytes.get());
    });
}

void local_backend::stop() {
    registry.stop();
    backend::stop();
}

}  // namespace quadscope::api
