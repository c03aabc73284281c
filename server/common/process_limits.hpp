// The processor cores, memory and open files that this process may use.
#pragma once

#include <cstddef>

namespace quadscope::common {

/// Returns the cores in the affinity mask, or the cgroup's CPU quota rounded up if that is less.
unsigned count_usable_cores();

/// Returns the minimum of physical memory, the cgroup's limit, and what RLIMIT_AS and RLIMIT_DATA leave for allocations
/// after the stacks of `thread_count` more threads.
std::size_t get_usable_memory_bytes(unsigned thread_count);

/// Raises the limit on open files to the hard limit, and returns it.
std::size_t raise_open_file_limit();

}  // namespace quadscope::common
