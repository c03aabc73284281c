#include "test_server.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <thread>

#include "checks.hpp"
#include "support/backend.hpp"

namespace quadscope::fuzz {
namespace {

/// A failed notification or tick shows in no reply, but only in the log.
class aborting_sink final : public spdlog::sinks::base_sink<std::mutex> {
    void sink_it_(const spdlog::details::log_msg& line) override {
        expect(line.level < spdlog::level::err, "no error may be logged", {line.payload.data(), line.payload.size()});
    }
    void flush_() override {}
};

resources::server_limits create_test_limits() {
    resources::server_limits limits;
    limits.full_room = limits.guest_room = {.max_rooms = 4,
                                            .max_items = small_quota.max_items,
                                            .idle_timeout = std::chrono::seconds(2),
                                            .has_guest_limits = true};
    limits.controller.max_upload_bytes = resources::mebibyte;
    // The result of an input must depend neither on timing nor on earlier inputs.
    limits.watcher.call_rate = limits.watcher.reply_byte_rate = limits.watcher.room_rate = resources::no_rate_limit;
    limits.guest_rooms_cpu_share = limits.low_priority_encode_cpu_share = limits.watcher_calls_cpu_share = 1;
    limits.suspend_delay = {};
    return limits;
}

/// The component's threads read statics. libFuzzer's `exit` destroys those, but first the main thread's thread_locals.
template <class Component>
Component& stop_at_exit(Component* component) {
    thread_local const std::shared_ptr<Component> stopper(component, std::mem_fn(&Component::stop));
    return *component;
}

}  // namespace

api::local_backend& get_test_server() {
    static auto& server = stop_at_exit([] {
        spdlog::default_logger()->sinks() = {std::make_shared<aborting_sink>()};
        const auto create_simulation = [](auto...) { return create_small_simulation(); };
        auto* backend = new api::local_backend(create_simulation, 1, {.token = "main"}, create_test_limits());
        backend->address_info.find_network_address = [] { return std::nullopt; };
        return backend;
    }());
    return server;
}

common::event_loop& get_session_loop() {
    static auto& loop = stop_at_exit(new common::event_loop("fuzz"));
    return loop;
}

rooms::simulation create_small_simulation() {
    return support::make_simulation_factory("points", {{"count", 12}})(small_quota);
}

void run_until(common::event_loop& loop, const std::function<bool()>& is_done) {
    // An exception comes back from the loop, and ends the run.
    while (!support::run_on_loop(loop, is_done)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace quadscope::fuzz
