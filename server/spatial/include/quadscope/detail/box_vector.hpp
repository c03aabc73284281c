#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include <quadscope/detail/buffer.hpp>

namespace quadscope::detail {

/// Leaves new elements uninitialized, and takes large blocks from `buffer`, which maps them as huge pages.
template <class Item>
struct box_allocator {
    using value_type = Item;

    box_allocator() = default;
    template <class Other>
    explicit box_allocator(const box_allocator<Other>& /*other*/) {}
    friend bool operator==(const box_allocator&, const box_allocator&) = default;

    Item* allocate(std::size_t count) {
        if (count < min_mapped_count) return std::allocator<Item>().allocate(count);
        buffer block;
        block.resize_discarding(header_bytes + count * sizeof(Item));
        auto* const header = block.as<std::byte>();
        ::new (header) buffer(std::move(block));
        return reinterpret_cast<Item*>(header + header_bytes);
    }

    void deallocate(Item* items, std::size_t count) {
        if (count < min_mapped_count) return std::allocator<Item>().deallocate(items, count);
        const buffer block = std::move(*reinterpret_cast<buffer*>(reinterpret_cast<std::byte*>(items) - header_bytes));
    }

    void construct(Item* /*item*/) {}

private:
    /// A large block starts with the `buffer` that owns it.
    static constexpr std::size_t header_bytes = 64;
    /// A smaller mapping may contain no aligned huge page, and then costs more page faults than reused heap memory.
    static constexpr std::size_t min_mapped_count = (std::size_t{4} << 20U) / sizeof(Item);
};

/// A vector of trivially copyable items, whose `resize(count)` does not initialize them.
template <class Item>
using box_vector = std::vector<Item, box_allocator<Item>>;

template <class Item, class Allocator>
std::size_t get_capacity_bytes(const std::vector<Item, Allocator>& items) {
    return items.capacity() * sizeof(Item);
}

/// Like `reserve`, but repeated calls take amortized constant time. An empty vector gets exactly `count`.
template <class Vector>
void ensure_capacity(Vector& items, std::size_t count) {
    if (count > items.capacity()) items.reserve(items.empty() ? count : std::bit_ceil(count));
}

}  // namespace quadscope::detail
