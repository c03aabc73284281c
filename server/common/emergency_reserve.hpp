// Keeps small allocations from failing when the address space is exhausted, as under `ulimit -v`.
//
// Asio's operations and the path of an error reply all make small allocations, and none of them can
// handle std::bad_alloc. So only a large allocation throws. A small one is served by giving up part of a reserve, and
// the change that was under way is rolled back.
#pragma once

#include <cstddef>
#include <cstdint>

namespace quadscope::common {

inline constexpr std::size_t max_small_allocation_bytes = std::size_t{64} << 10;

/// Maps the reserve, which takes no resident memory, and sets the new-handler.
void install_emergency_reserve();

/// Unmaps one block of the reserve. Returns false if none is left.
bool release_reserve_block();

/// Maps the released blocks again, as far as the address space allows.
void refill_emergency_reserve();

/// Returns how often a block has been released.
std::uint64_t get_reserve_release_count();

}  // namespace quadscope::common
