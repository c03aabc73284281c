// Operating system queries.
#pragma once

#include <optional>
#include <string>

namespace quadscope::common {

/// In lower case.
std::string get_host_name();

/// Returns the IPv4 address that is most likely reachable from the local network.
std::optional<std::string> find_network_address();

bool is_in_container();

}  // namespace quadscope::common
