#include "common/cgroup.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace quadscope::common {
namespace {

namespace fs = std::filesystem;

bool lists_controller(const std::string& comma_separated_names, const std::string& controller) {
    return (',' + comma_separated_names + ',').contains(',' + controller + ',');
}

/// Returns the process's path in the hierarchy of `controller`, which is empty for the v2 hierarchy.
std::optional<fs::path> find_cgroup_path(const fs::path& root_directory, const std::string& controller) {
    std::ifstream file(root_directory / "proc/self/cgroup");
    for (std::string id, controllers, path;
         std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, path);) {
        if (lists_controller(controllers, controller)) return path;
    }
    return std::nullopt;
}

/// Returns the directories of the process's cgroup and of those ancestors that are mounted.
std::vector<fs::path> list_cgroup_directories(const fs::path& root_directory, const std::string& controller) {
    const auto cgroup_path = find_cgroup_path(root_directory, controller);
    std::ifstream mounts(root_directory / "proc/self/mountinfo");
    for (std::string line; cgroup_path && std::getline(mounts, line);) {
        // proc_pid_mountinfo(5): the line ends with the type, the source and the superblock options.
        std::istringstream stream(line);
        const std::vector<std::string> fields(std::istream_iterator<std::string>(stream), {});
        if (fields.size() < 10) continue;
        const auto &mount_root = fields[3], &mount_point = fields[4], &type = fields.end()[-3];
        const bool is_match =
            controller.empty() ? type == "cgroup2" : type == "cgroup" && lists_controller(fields.back(), controller);
        // Without a cgroup namespace, a container has its own cgroup as the root of the mount.
        const auto relative_path = cgroup_path->lexically_relative(mount_root);
        if (!is_match || relative_path.native().starts_with("..")) continue;
        std::vector directories{root_directory / fs::path(mount_point).relative_path()};
        for (const auto& name : relative_path) directories.push_back(directories.back() / name);
        return directories;
    }
    return {};
}

/// Returns the number at `index` in the file. "max" and -1, which mean no limit, give none.
std::optional<std::size_t> read_limit(const fs::path& path, int index = 0) {
    std::ifstream file(path);
    std::int64_t value = 0;
    for (int count = 0; count <= index; ++count) file >> value;
    return file && value > 0 ? std::optional(static_cast<std::size_t>(value)) : std::nullopt;
}

std::optional<double> divide_quota(std::optional<std::size_t> quota, std::optional<std::size_t> period) {
    return quota && period ? std::optional(static_cast<double>(*quota) / static_cast<double>(*period)) : std::nullopt;
}

template <class T>
void lower_limit(std::optional<T>& limit, std::optional<T> candidate) {
    if (candidate) limit = std::min(limit.value_or(*candidate), *candidate);
}

}  // namespace

cgroup_limits read_cgroup_limits(const fs::path& root_directory) {
    cgroup_limits limits;
    for (const auto& directory : list_cgroup_directories(root_directory, "")) {
        lower_limit(limits.cpu_cores,
                    divide_quota(read_limit(directory / "cpu.max"), read_limit(directory / "cpu.max", 1)));
        lower_limit(limits.memory_bytes, read_limit(directory / "memory.max"));
        lower_limit(limits.memory_bytes, read_limit(directory / "memory.high"));
    }
    for (const auto& directory : list_cgroup_directories(root_directory, "cpu")) {
        lower_limit(limits.cpu_cores, divide_quota(read_limit(directory / "cpu.cfs_quota_us"),
                                                   read_limit(directory / "cpu.cfs_period_us")));
    }
    for (const auto& directory : list_cgroup_directories(root_directory, "memory")) {
        lower_limit(limits.memory_bytes, read_limit(directory / "memory.limit_in_bytes"));
    }
    return limits;
}

}  // namespace quadscope::common
