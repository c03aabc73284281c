#pragma once

namespace quadscope::cli {

/// Runs the command that the arguments name. Returns 0 for success, 1 for a failure or a missed threshold, and 2 for
/// a usage error.
int run(int argc, char** argv);

}  // namespace quadscope::cli
