#include "common/cgroup.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <format>
#include <fstream>
#include <map>

namespace cgroup_test {

using quadscope::common::cgroup_limits;
namespace fs = std::filesystem;

/// Reads the limits from a temporary directory with the given files.
cgroup_limits read_limits_from(const std::map<std::string, std::string>& files) {
    const auto root_directory = fs::temp_directory_path() / std::format("quadscope-cgroup-{}", getpid());
    for (const auto& [path, text] : files) {
        fs::create_directories((root_directory / path).parent_path());
        std::ofstream(root_directory / path) << text;
    }
    const auto limits = quadscope::common::read_cgroup_limits(root_directory);
    fs::remove_all(root_directory);
    return limits;
}

const std::string v2_mount = "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

TEST(cgroup, reads_the_limits_of_a_v2_container) {
    const auto limits = read_limits_from({{"proc/self/cgroup", "0::/\n"},
                                          {"proc/self/mountinfo", v2_mount},
                                          {"sys/fs/cgroup/cpu.max", "150000 100000\n"},
                                          {"sys/fs/cgroup/memory.max", "1073741824\n"},
                                          {"sys/fs/cgroup/memory.high", "max\n"}});
    EXPECT_EQ(limits.cpu_cores, 1.5);
    EXPECT_EQ(limits.memory_bytes, 1073741824U);
}

TEST(cgroup, takes_the_lowest_limit_among_the_ancestors) {
    const auto limits = read_limits_from({{"proc/self/cgroup", "0::/a.slice/b.service\n"},
                                          {"proc/self/mountinfo", v2_mount},
                                          {"sys/fs/cgroup/a.slice/cpu.max", "200000 100000\n"},
                                          {"sys/fs/cgroup/a.slice/memory.max", "9000\n"},
                                          {"sys/fs/cgroup/a.slice/b.service/cpu.max", "max 100000\n"},
                                          {"sys/fs/cgroup/a.slice/b.service/memory.max", "5000\n"}});
    EXPECT_EQ(limits.cpu_cores, 2);
    EXPECT_EQ(limits.memory_bytes, 5000U);
}

TEST(cgroup, reads_the_limits_of_a_v1_container_without_a_namespace) {
    const auto limits = read_limits_from(
        {{"proc/self/cgroup", "5:cpuset:/docker/abc\n4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n0::/\n"},
         {"proc/self/mountinfo",
          "1 0 0:1 /docker/abc /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
          "2 0 0:2 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
          "3 0 0:3 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"},
         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
         {"sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n"}});
    EXPECT_EQ(limits.cpu_cores, 0.5);
    EXPECT_EQ(limits.memory_bytes, 4096U);
}

TEST(cgroup, has_no_limits_without_a_quota) {
    const auto limits = read_limits_from({{"proc/self/cgroup", "1:cpu:/\n"},
                                          {"proc/self/mountinfo", "2 0 0:2 / /cpu rw - cgroup cgroup rw,cpu\n"},
                                          {"cpu/cpu.cfs_quota_us", "-1\n"},
                                          {"cpu/cpu.cfs_period_us", "100000\n"}});
    EXPECT_FALSE(limits.cpu_cores);
    EXPECT_FALSE(limits.memory_bytes);
}

}  // namespace cgroup_test
