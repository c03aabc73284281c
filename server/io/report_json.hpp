#pragma once

#include "io/read_items.hpp"
#include "protocol/rpc/json_rpc.hpp"

namespace quadscope::io {

/// Returns the body of the response to an upload.
protocol::json serialize_report(const read_report& report);

}  // namespace quadscope::io
