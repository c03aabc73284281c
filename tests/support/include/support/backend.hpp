// Drives a real backend from a test's thread.
#pragma once

#include <future>
#include <thread>

#include "api/local_backend.hpp"
#include "scenes/registry.hpp"

namespace quadscope::support {

inline rooms::room_registry::simulation_factory make_simulation_factory(
    std::string_view scene, protocol::json changes = protocol::json::object()) {
    return [scene, changes = std::move(changes)](const scenes::scene_quota& quota) {
        return rooms::simulation(rooms::create_scene(scenes::find_scene(scene), changes, quota), quota);
    };
}

/// Polls in real time, also under a `manual_clock`. Returns false after a minute.
inline bool wait_until(std::function_ref<bool()> condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
}

template <class Job>
auto run_on_loop(common::event_loop& loop, Job job) {
    std::packaged_task task(std::move(job));
    auto result = task.get_future();
    loop.post(std::move(task));
    return result.get();
}

template <class T>
common::task<> fulfill_promise(std::promise<T> promise, common::task<T> work) {
    try {
        promise.set_value(co_await std::move(work));
    } catch (...) {
        promise.set_exception(std::current_exception());
    }
}

template <class T>
T run_task(common::event_loop& loop, common::task<T> work) {
    std::promise<T> promise;
    auto result = promise.get_future();
    common::spawn_task(loop, fulfill_promise(std::move(promise), std::move(work)));
    return result.get();
}

/// Applies `change` as a controller would, and returns the members that it adds to its result.
inline protocol::json apply_command(api::backend& server, rooms::local_room& room, rooms::command change) {
    resources::memory_reservation memory(server.memory);
    const auto get_members = [](const rooms::room_snapshot& /*snapshot*/, protocol::json members) { return members; };
    return protocol::json::parse(
        run_task(server.controller_workers[0],
                 room.apply(std::move(change), server.controller_workers[1], memory, get_members)));
}

}  // namespace quadscope::support
