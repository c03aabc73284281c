#include "common/system_info.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <climits>
#include <memory>
#include <string_view>

namespace quadscope::common {

std::string get_host_name() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    gethostname(name.data(), HOST_NAME_MAX);
    return boost::algorithm::to_lower_copy(std::string(name.data()));
}

std::optional<std::string> find_network_address() {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) return std::nullopt;
    const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
    for (const auto* entry = first; entry != nullptr; entry = entry->ifa_next) {
        // Skip tunnels, which can't broadcast, and the bridges of containers and virtual machines, which other devices
        // can't reach.
        constexpr unsigned required_flags = IFF_RUNNING | IFF_BROADCAST;
        const std::string_view name = entry->ifa_name;
        if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET ||
            (entry->ifa_flags & required_flags) != required_flags || name.starts_with("docker") ||
            name.starts_with("br-") || name.starts_with("virbr")) {
            continue;
        }
        std::array<char, INET_ADDRSTRLEN> text{};
        return inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(entry->ifa_addr)->sin_addr, text.data(),
                         text.size());
    }
    return std::nullopt;
}

bool is_in_container() {
    return access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0;
}

}  // namespace quadscope::common
