#pragma once

namespace quadscope::cli {

/// Enables huge pages for large blocks, and the background thread that returns freed memory. Call it once.
void set_up_allocator();

}  // namespace quadscope::cli
