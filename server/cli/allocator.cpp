// The program allocates through jemalloc. With glibc's allocator each thread keeps the memory of its largest job, and
// a server's resident memory grows by a tenth in half an hour.
#include "cli/allocator.hpp"

#ifdef QUADSCOPE_HAS_JEMALLOC

#include <jemalloc/jemalloc.h>
#include <sys/mman.h>

#include <format>
#include <string>
#include <system_error>

// MALLOC_CONF in the environment overrides these.
const char* malloc_conf =
    // Returning pages at once would cost each tick hundreds of page faults.
    "dirty_decay_ms:2000,"
    // Blocks of 2 MiB get an arena of their own, which returns them at once. No others lie in huge pages.
    "thp:never,oversize_threshold:2097152,"
    // Each arena, and each block in a thread's cache, keeps pages resident.
    "narenas:2,tcache_max:512,tcache_nslots_small_max:20";

namespace quadscope::cli {
namespace {

void call_mallctl(const std::string& name, void* old_value, std::size_t old_size, void* new_value,
                  std::size_t new_size) {
    const int error = mallctl(name.c_str(), old_value, &old_size, new_value, new_size);
    if (error != 0) throw std::system_error(error, std::generic_category(), "jemalloc's " + name);
}

// NOLINTBEGIN(bugprone-sizeof-expression): the value of some controls is a pointer.
template <class Value>
Value read_control(const std::string& name) {
    Value value{};
    call_mallctl(name, static_cast<void*>(&value), sizeof(Value), nullptr, 0);
    return value;
}

template <class Value>
void write_control(const std::string& name, Value value) {
    call_mallctl(name, nullptr, 0, static_cast<void*>(&value), sizeof(Value));
}
// NOLINTEND(bugprone-sizeof-expression)

unsigned get_large_block_arena() {
    void* large = mallocx(read_control<std::size_t>("opt.oversize_threshold") + 1, 0);
    unsigned arena = 0;
    call_mallctl("arenas.lookup", &arena, sizeof arena, static_cast<void*>(&large), sizeof(void*));
    dallocx(large, 0);
    return arena;
}

/// Faulting in a large block page by page takes longer than reading a file into it. MADV_HUGEPAGE is cleared when the
/// block is freed; otherwise a later block at that address would make a whole huge page resident for a few bytes at its
/// boundary.
void enable_huge_pages_for_large_blocks() {
    const auto name = std::format("arena.{}.extent_hooks", get_large_block_arena());
    static auto* const default_hooks = read_control<extent_hooks_t*>(name);
    static extent_hooks_t hooks = *default_hooks;
    // Report the range as uncommitted, so that jemalloc calls `commit` for each block that it allocates from the range.
    hooks.alloc = [](extent_hooks_t* /*hooks*/, void* start, std::size_t bytes, std::size_t alignment, bool* is_zero,
                     bool* /*is_committed*/, unsigned arena) {
        bool is_writable = true;
        return default_hooks->alloc(default_hooks, start, bytes, alignment, is_zero, &is_writable, arena);
    };
    hooks.commit = [](extent_hooks_t* /*hooks*/, void* start, std::size_t /*size*/, std::size_t offset,
                      std::size_t bytes, unsigned /*arena*/) {
        madvise(static_cast<char*>(start) + offset, bytes, MADV_HUGEPAGE);
        return false;
    };
    hooks.decommit = [](extent_hooks_t* /*hooks*/, void* start, std::size_t /*size*/, std::size_t offset,
                        std::size_t bytes, unsigned /*arena*/) {
        madvise(static_cast<char*>(start) + offset, bytes, MADV_NOHUGEPAGE);
        return madvise(static_cast<char*>(start) + offset, bytes, MADV_DONTNEED) != 0;
    };
    write_control(name, &hooks);
}

}  // namespace

void set_up_allocator() {
    enable_huge_pages_for_large_blocks();
    // Without it, an idle process would keep its freed pages.
    write_control("background_thread", true);
}

}  // namespace quadscope::cli

#else

void quadscope::cli::set_up_allocator() {}

#endif
