#include "common/emergency_reserve.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <new>

namespace quadscope::common {
namespace {

/// jemalloc needs 2 MiB at a time for its own metadata.
constexpr std::size_t reserve_block_bytes = std::size_t{4} << 20;
constexpr std::size_t max_blocks_per_job = 2;

std::array<std::atomic<void*>, 6> reserve_blocks{};
std::atomic<std::uint64_t> release_count = 0;

/// A new-handler does not receive the size, so this tests whether a small allocation fails too.
void handle_allocation_failure() {
    void* volatile probe = std::malloc(max_small_allocation_bytes);
    const bool is_exhausted = probe == nullptr;
    std::free(probe);
    // A job that makes millions of small allocations must fail before it has used the other threads' share too.
    thread_local std::size_t own_release_count = 0;
    if (std::ranges::all_of(reserve_blocks, [](const auto& block) { return block != nullptr; })) own_release_count = 0;
    if (is_exhausted && own_release_count++ < max_blocks_per_job && release_reserve_block()) return;
    own_release_count = 0;
    throw std::bad_alloc();
}

}  // namespace

void install_emergency_reserve() {
    refill_emergency_reserve();
    std::set_new_handler(handle_allocation_failure);
}

bool release_reserve_block() {
    for (auto& block : reserve_blocks) {
        void* const start = block.exchange(nullptr);
        if (start == nullptr) continue;
        munmap(start, reserve_block_bytes);
        ++release_count;
        return true;
    }
    return false;
}

void refill_emergency_reserve() {
    for (auto& block : reserve_blocks) {
        if (block != nullptr) continue;
        // Writable, since RLIMIT_DATA and strict overcommit count only such mappings.
        void* const start =
            mmap(nullptr, reserve_block_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start == MAP_FAILED) return;
        if (void* const other = block.exchange(start)) munmap(other, reserve_block_bytes);
    }
}

std::uint64_t get_reserve_release_count() {
    return release_count;
}

}  // namespace quadscope::common
