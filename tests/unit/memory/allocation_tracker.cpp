#include "allocation_tracker.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>
#include <thread>

#include "common/emergency_reserve.hpp"

namespace quadscope::allocation_tracker {
namespace {

constexpr std::int64_t no_failure_scheduled = -1, has_failed = -2;

std::atomic<std::size_t> live_bytes = 0, peak_bytes = 0;
std::atomic<std::int64_t> successes_before_failure = no_failure_scheduled;
std::atomic<failure_mode> current_mode = failure_mode::always_throw;
std::atomic<std::thread::id> scheduling_thread;

void add_bytes(std::size_t size) {
    peak_bytes = std::max(peak_bytes.load(), live_bytes += size);
}

bool is_failure_due() {
    if (current_mode == failure_mode::always_throw && scheduling_thread.load() != std::this_thread::get_id())
        return false;
    for (auto count = successes_before_failure.load(); count >= 0;) {
        if (successes_before_failure.compare_exchange_weak(count, count == 0 ? has_failed : count - 1))
            return count == 0;
    }
    return false;
}

void* allocate_block(std::size_t size, std::size_t alignment) {
    if (is_failure_due()) {
        const bool throws = current_mode == failure_mode::always_throw || size > common::max_small_allocation_bytes;
        if (throws || !common::release_reserve_block()) throw std::bad_alloc();
    }
    void* block = nullptr;
    if (posix_memalign(&block, std::max(alignment, alignof(std::max_align_t)), size) != 0) throw std::bad_alloc();
    add_bytes(malloc_usable_size(block));
    return block;
}

void free_block(void* block) {
    live_bytes -= malloc_usable_size(block);
    std::free(block);
}

}  // namespace

std::size_t get_live_bytes() {
    return live_bytes;
}

std::size_t get_peak_bytes() {
    return peak_bytes;
}

void reset_peak() {
    peak_bytes = live_bytes.load();
}

void schedule_failure(std::int64_t success_count, failure_mode mode) {
    common::refill_emergency_reserve();
    current_mode = mode;
    scheduling_thread = std::this_thread::get_id();
    successes_before_failure = success_count;
}

bool cancel_failure() {
    return successes_before_failure.exchange(no_failure_scheduled) == has_failed;
}

}  // namespace quadscope::allocation_tracker

void* operator new(std::size_t size) {
    return quadscope::allocation_tracker::allocate_block(size, 1);
}

void* operator new(std::size_t size, std::align_val_t alignment) {
    return quadscope::allocation_tracker::allocate_block(size, static_cast<std::size_t>(alignment));
}

// A sanitizer's own version would not call the one above, and its blocks would not match `operator delete`.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    try {
        return operator new(size);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

void operator delete(void* block) noexcept {
    quadscope::allocation_tracker::free_block(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
    quadscope::allocation_tracker::free_block(block);
}

void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
    quadscope::allocation_tracker::free_block(block);
}

void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    quadscope::allocation_tracker::free_block(block);
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap sets these names.
extern "C" {

decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;

void* __wrap_mmap(void* address, std::size_t size, int protection, int flags, int descriptor, off_t offset) {
    void* const mapping = __real_mmap(address, size, protection, flags, descriptor, offset);
    if (mapping != MAP_FAILED) quadscope::allocation_tracker::add_bytes(size);
    return mapping;
}

int __wrap_munmap(void* address, std::size_t size) {
    quadscope::allocation_tracker::live_bytes -= size;
    return __real_munmap(address, size);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
