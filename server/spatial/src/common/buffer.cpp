#include <quadscope/detail/buffer.hpp>

#include <hwy/base.h>

#include <cstring>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace quadscope::detail {
namespace {

constexpr std::align_val_t cache_line{64};
constexpr std::size_t min_bytes_to_shrink = std::size_t{16} << 10U;

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && !HWY_IS_ASAN
// Large blocks are mapped: malloc might keep them after their release, and huge pages save queries a TLB miss each.
constexpr std::size_t min_mapped_bytes = std::size_t{1} << 20U;

void* allocate(std::size_t bytes) {
    if (bytes < min_mapped_bytes) return ::operator new(bytes, cache_line);
    void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) throw std::bad_alloc();
    madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

void release(void* data, std::size_t bytes) {
    if (bytes < min_mapped_bytes) {
        ::operator delete(data, cache_line);
    } else {
        munmap(data, bytes);
    }
}
#else
void* allocate(std::size_t bytes) {
    return ::operator new(bytes, cache_line);
}

void release(void* data, std::size_t /*bytes*/) {
    ::operator delete(data, cache_line);
}
#endif

}  // namespace

buffer::buffer(std::size_t bytes) : data_(bytes == 0 ? nullptr : allocate(bytes)), size_(bytes) {}

buffer::buffer(const buffer& other) : buffer(other.size_) {
    if (size_ != 0) std::memcpy(data_, other.data_, size_);
}

buffer::~buffer() {
    release(data_, size_);
}

bool buffer::is_oversized_for(std::size_t bytes) const {
    return size_ > min_bytes_to_shrink && bytes < size_ / 3;
}

void buffer::trim(std::size_t bytes) {
    if (!is_oversized_for(bytes)) return;
    buffer smaller(bytes + bytes / 2);
    if (bytes != 0) std::memcpy(smaller.data_, data_, bytes);
    *this = std::move(smaller);
}

void buffer::resize_discarding(std::size_t bytes) {
    if (bytes <= size_ && !is_oversized_for(bytes)) return;
    *this = buffer();                    // Frees the old block first, to lower the peak.
    *this = buffer(bytes + bytes / 32);  // Slack, so slow growth does not allocate on every frame.
}

}  // namespace quadscope::detail
