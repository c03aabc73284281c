#pragma once

#include "protocol/rpc/json_rpc.hpp"
#include "tuner/result.hpp"

namespace quadscope::tuner {

/// What `index.tune` returns and `tune --json` prints. docs/tuning.md lists the members.
protocol::json serialize_result(const result& results);

}  // namespace quadscope::tuner
