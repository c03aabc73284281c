#pragma once

#include <cstddef>
#include <utility>

namespace quadscope::detail {

/// Uninitialized, cache-line aligned memory that is reused from build to build.
class buffer {
public:
    buffer() = default;
    buffer(const buffer& other);
    buffer(buffer&& other) noexcept
        : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
    buffer& operator=(buffer other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~buffer();

    /// Ensures a size of at least `bytes`, and shrinks if `bytes` is below 1/3 of the size. May discard the contents.
    void resize_discarding(std::size_t bytes);
    /// Shrinks if `bytes` is below 1/3 of the size, and preserves the first `bytes` bytes.
    void trim(std::size_t bytes);

    template <class T>
    [[nodiscard]] T* as() const {
        return static_cast<T*>(data_);
    }
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    explicit buffer(std::size_t bytes);
    [[nodiscard]] bool is_oversized_for(std::size_t bytes) const;

    void* data_ = nullptr;
    std::size_t size_ = 0;
};

}  // namespace quadscope::detail
