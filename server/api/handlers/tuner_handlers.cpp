// index.tune. It runs in short steps, between which the worker serves other clients.

#include <format>

#include "api/handlers.hpp"
#include "common/request_error.hpp"
#include "tuner/index_tuner.hpp"
#include "tuner/result_json.hpp"

namespace quadscope::api {
namespace {

using protocol::param_reader;

/// Holds one of `max_count` concurrency permits until it is destroyed.
class semaphore_guard {
public:
    semaphore_guard(std::atomic<std::size_t>& running_count, std::size_t max_count) : running_count_(running_count) {
        if (running_count_++ < max_count) return;
        --running_count_;
        throw common::request_error(
            common::error_kind::call_rate_exceeded,
            std::format("index.tune is busy: it runs {} at a time; try again in a few seconds", max_count));
    }
    semaphore_guard(const semaphore_guard&) = delete;
    semaphore_guard& operator=(const semaphore_guard&) = delete;
    ~semaphore_guard() { --running_count_; }

private:
    std::atomic<std::size_t>& running_count_;
};

std::unique_ptr<tuner::index_tuner> start_tuner(const client_context& client, const param_reader& params,
                                                const rooms::room_snapshot& snapshot,
                                                resources::memory_reservation& memory) {
    const auto& summary = snapshot.state->summary;
    if (const auto max_items = client.get_limits().max_tuned_items; summary.item_count > max_items) {
        throw common::request_error(common::error_kind::result_too_large,
                                    std::format("without control, tuning is limited to {} items, and the room has {}",
                                                max_items, summary.item_count));
    }
    // Simulated items are floats, and a user's are doubles.
    tuner::request request{.is_float = params.get_params().value("float", !summary.holds_user_data)};
    if (params.has("query_size")) request.query_size = params["query_size"].get<double>();
    if (params.has("queries")) request.queries = params.get_integer("queries");
    if (params.has("workload")) request.kind = tuner::parse_query_kind(params.get_string("workload"));
    if (params.has("k")) request.k = params.get_integer("k");
    // Two copies of the coordinates, and one candidate index.
    constexpr std::size_t bytes_per_item = 160;
    memory.resize(bytes_per_item * summary.item_count, "the tuner");
    try {
        return std::make_unique<tuner::index_tuner>(
            snapshot.get_queryable("index.tune").copy_geometry(), request,
            client.has_access(auth::access_level::control_main) ? tuner::full_budget : tuner::small_budget,
            tuner::tuner_dependencies{common::get_thread_cpu_seconds});
    } catch (const std::invalid_argument& error) {
        throw common::request_error(common::error_kind::invalid_argument, error.what());
    }
}

task<std::string> tune_index(client_context& client, protocol::request& call) {
    auto& server = client.server;
    const semaphore_guard permit(client.has_access(auth::access_level::control_main) ? server.controller_tuning_count
                                                                                     : server.watcher_tuning_count,
                                 client.get_limits().max_concurrent_tunings);
    resources::memory_reservation memory(client.get_memory_budget());
    std::unique_ptr<tuner::index_tuner> tuning_run;
    const auto room_info =
        co_await read_on_worker(client, [&](const rooms::room_snapshot& snapshot, auto& /*reply_memory*/) {
            tuning_run = start_tuner(client, param_reader(call.params), snapshot, memory);
            return json{{"tick", snapshot.status.tick}, {"geographic", snapshot.state->summary.is_geographic}};
        });
    auto& worker = client.select_worker();
    while (co_await common::run_on(worker, [&] { return tuning_run->run_step(); })) {
    }
    co_return co_await common::run_on(worker, [&] {
        auto reply = tuner::serialize_result(std::exchange(tuning_run, nullptr)->finish());
        reply.update(room_info);
        return protocol::to_text(reply);
    });
}

}  // namespace

std::vector<method_handler> list_tuner_handlers() {
    using enum auth::access_level;
    return {
        {.method = "index.tune", .required_level = watch, .handle = tune_index, .has_large_result = true},
    };
}

}  // namespace quadscope::api
