#include <oneapi/tbb/global_control.h>
#include <openssl/crypto.h>

#include "cli/command_line.hpp"
#include "common/process_limits.hpp"

int main(int argc, char** argv) {
    // OpenSSL would free its locks at exit, while threads of the broker's connection can still use them.
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
    // oneTBB would size its pool by the host's cores, also in a container with a CPU quota.
    const tbb::global_control worker_limit(tbb::global_control::max_allowed_parallelism,
                                           quadscope::common::count_usable_cores());
    return quadscope::cli::run(argc, argv);
}
