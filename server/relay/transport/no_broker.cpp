#include <stdexcept>

#include "relay/transport/broker.hpp"

namespace quadscope::relay {

std::unique_ptr<broker> broker::connect(const broker_options& /*options*/, const std::string& /*subject*/) {
    throw std::invalid_argument("--nats needs a build with QUADSCOPE_WITH_NATS on");
}

}  // namespace quadscope::relay
