#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>

#include "rooms/local_room.hpp"

namespace quadscope::rooms {

/// The client that creates a room.
struct room_owner {
    bool is_guest = false;
    std::string client_address;
};

struct room_entry {
    std::shared_ptr<local_room> instance;
    std::string name;
    room_owner owner;
    std::shared_ptr<resources::memory_budget> budget;
};

/// All rooms, and the threads that run them. Thread-safe.
class room_registry {
public:
    using simulation_factory = std::function<simulation(const scenes::scene_quota&)>;

    room_registry(const simulation_factory& create_main_simulation, unsigned tick_threads,
                  const auth::access_policy& access, const resources::server_limits& limits,
                  resources::server_metrics& metrics, std::shared_ptr<resources::memory_budget> server_budget,
                  std::shared_ptr<resources::memory_budget> guest_budget);
    ~room_registry() { stop(); }

    /// Null if there is no such room.
    std::shared_ptr<local_room> find(std::string_view id) const;

    /// Returns the loop on which to call `create`. All guest rooms share one, limited to `guest_rooms_cpu_share`.
    common::event_loop& select_loop_for_new_room(bool is_guest);
    /// Throws request_error.
    std::shared_ptr<local_room> create(const simulation_factory& create_simulation, std::string name, room_owner owner,
                                       common::event_loop& loop);
    /// Ends a room other than `main`. Returns false if there is no such room.
    bool remove(std::string_view id);
    std::vector<room_entry> list_rooms() const;

    void stop();

private:
    const resources::room_limits& get_limits(const room_owner& owner) const;
    scenes::scene_quota get_quota(const room_owner& owner) const;
    /// Throws request_error if one more room of `owner` would exceed a limit. Requires `mutex_` to be locked.
    void check_room_limits(const room_owner& owner) const;
    /// Returns the budget that the rooms of `owner` share. Requires `mutex_` to be locked.
    std::shared_ptr<resources::memory_budget> get_budget(const room_owner& owner) const;
    /// Ends the rooms other than `main` that satisfy `predicate`, and returns their count.
    std::size_t end_rooms_if(const std::function<bool(const room_entry&)>& predicate);
    void end_unused_rooms();

    const auth::access_policy& access_;
    const resources::server_limits& limits_;
    resources::server_metrics& metrics_;
    const std::shared_ptr<resources::memory_budget> server_budget_, guest_rooms_budget_;
    const unsigned tick_threads_;
    common::event_loop main_tick_loop_{"main-room"}, background_loop_{"background"}, encode_loop_{"encode"},
        low_priority_encode_loop_, guest_loop_;
    std::deque<common::event_loop> tick_pool_;
    std::atomic<std::size_t> next_pool_index_ = 0;

    mutable std::mutex mutex_;
    std::map<std::string, room_entry, std::less<>> rooms_;
};

}  // namespace quadscope::rooms
