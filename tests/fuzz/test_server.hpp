// A real backend without sockets, with small limits so that each input runs quickly.
#pragma once

#include "api/local_backend.hpp"

namespace quadscope::fuzz {

inline constexpr scenes::scene_quota small_quota{.max_items = 200, .has_guest_limits = true};

/// The server lives as long as the process, and aborts if it logs an error. The token of `main` is "main".
api::local_backend& get_test_server();
/// Returns the loop of the sessions. The first call of this and of `get_test_server` must be on the main thread.
common::event_loop& get_session_loop();

/// Returns a simulation of 12 points.
rooms::simulation create_small_simulation();

/// Calls `is_done` on the loop's thread until it returns true.
void run_until(common::event_loop& loop, const std::function<bool()>& is_done);

}  // namespace quadscope::fuzz
