#pragma once

#include <cstddef>
#include <memory>

namespace quadscope::detail {

/// An uninitialized array, which is allocated only if `size` exceeds InlineSize.
template <class Value, std::size_t InlineSize>
class small_array {
public:
    explicit small_array(std::size_t size)
        : allocated_(size > InlineSize ? std::make_unique_for_overwrite<Value[]>(size) : nullptr) {}

    [[nodiscard]] Value* data() { return allocated_ ? allocated_.get() : inline_values_; }

private:
    std::unique_ptr<Value[]> allocated_;
    alignas(64) Value inline_values_[InlineSize];
};

}  // namespace quadscope::detail
