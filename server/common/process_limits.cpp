#include "common/process_limits.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "common/cgroup.hpp"

namespace quadscope::common {
namespace {

std::size_t get_default_stack_bytes() {
    pthread_attr_t attributes;
    std::size_t bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}

std::size_t get_soft_limit(int resource) {
    rlimit limit{};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

}  // namespace

unsigned count_usable_cores() {
    cpu_set_t mask;
    const double cores = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 1;
    return static_cast<unsigned>(std::ceil(std::min(cores, read_cgroup_limits().cpu_cores.value_or(cores))));
}

std::size_t get_usable_memory_bytes(unsigned thread_count) {
    const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const auto machine_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes;
    // The rlimits count address space, which includes libraries and untouched stacks.
    std::size_t mapped_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages;
    const auto address_space_bytes = std::min(get_soft_limit(RLIMIT_AS), get_soft_limit(RLIMIT_DATA));
    const auto fixed_bytes = mapped_pages * page_bytes + thread_count * get_default_stack_bytes();
    return std::min({machine_bytes, read_cgroup_limits().memory_bytes.value_or(machine_bytes),
                     address_space_bytes - std::min(address_space_bytes, fixed_bytes)});
}

std::size_t raise_open_file_limit() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    return get_soft_limit(RLIMIT_NOFILE);
}

}  // namespace quadscope::common
