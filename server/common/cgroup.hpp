// The limits that a container or a systemd unit puts on this process, under cgroup v1 or v2.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace quadscope::common {

/// Each is the lowest limit of the process's cgroup and its ancestors, and absent if there is none.
struct cgroup_limits {
    std::optional<double> cpu_cores;  ///< The CPU quota divided by its period.
    std::optional<std::size_t> memory_bytes;
};

/// Reads `proc/self` and the cgroup file systems below `root_directory`.
cgroup_limits read_cgroup_limits(const std::filesystem::path& root_directory = "/");

}  // namespace quadscope::common
