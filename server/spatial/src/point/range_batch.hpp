#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include <quadscope/detail/point_store.hpp>

namespace quadscope::detail {

/// Appends those of two ranges that are not empty to the first `count` of `ranges`, and returns the new count.
inline std::size_t append_ranges(slot_range* ranges, std::size_t count, slot_range first, slot_range second) {
    ranges[count] = first;
    count += static_cast<std::size_t>(first.begin != first.end);
    ranges[count] = second;
    return count + static_cast<std::size_t>(second.begin != second.end);
}

/// Buffers slot ranges and passes them to `consume` in batches, which keeps calls and data-dependent branches out of
/// the traversal loop. `consume` returns false to stop the traversal, and must outlive this object.
template <class Consume>
class range_batch {
public:
    explicit range_batch(const Consume& consume) : consume_(consume) {}

    /// Drops empty ranges.
    void add(slot_range first, slot_range second = {}) {
        count_ = append_ranges(ranges_.data(), count_, first, second);
        if (count_ + 2 > ranges_.size()) [[unlikely]]
            flush();
    }

    /// Returns false if `consume` has stopped the traversal.
    bool flush() {
        if (count_ != 0 && !is_stopped_) is_stopped_ = !consume_(std::span<const slot_range>(ranges_.data(), count_));
        count_ = 0;
        return !is_stopped_;
    }

    [[nodiscard]] bool is_stopped() const { return is_stopped_; }

private:
    std::array<slot_range, 64> ranges_;
    std::size_t count_ = 0;
    bool is_stopped_ = false;
    const Consume& consume_;
};

/// Collects the slot ranges of a small query, and stops the traversal if they are too many or too long.
class bounded_range_list {
public:
    /// Drops empty ranges.
    void add(slot_range first, slot_range second = {}) {
        count_ = std::min(append_ranges(ranges_.data(), count_, first, second), max_range_count);
        slot_count_ += std::size_t{first.size()} + second.size();
    }

    [[nodiscard]] bool is_stopped() const { return count_ == max_range_count || slot_count_ > max_slot_count; }
    [[nodiscard]] std::span<const slot_range> get_ranges() const { return {ranges_.data(), count_}; }

private:
    static constexpr std::size_t max_range_count = 32, max_slot_count = 2048;

    std::array<slot_range, max_range_count + 2> ranges_;
    std::size_t count_ = 0, slot_count_ = 0;
};

}  // namespace quadscope::detail
