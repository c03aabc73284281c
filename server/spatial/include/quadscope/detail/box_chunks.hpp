#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include <quadscope/box_types.hpp>
#include <quadscope/detail/box_vector.hpp>

namespace quadscope::detail {

inline constexpr std::uint32_t null_index = std::numeric_limits<std::uint32_t>::max();

/// Equals the number of a node's children, so that the same SIMD code tests a chunk's boxes and the children's bounds.
inline constexpr std::uint32_t chunk_lanes = 4;

template <class T>
struct stored_box {
    box<T> bounds;
    std::uint32_t id;
    std::uint32_t slot;  ///< The `slot` of the box's handle.
    collision_filter filter;
};

/// Four boxes as a structure of arrays.
template <class T>
struct alignas(64) box_quad {
    using column = std::array<T, chunk_lanes>;
    column x0, y0, x1, y1;

    static constexpr box_quad make_filled(T low, T high) {
        return {{low, low, low, low}, {low, low, low, low}, {high, high, high, high}, {high, high, high, high}};
    }
    [[nodiscard]] bool is_lane_used(std::uint32_t lane) const { return x0[lane] <= x1[lane]; }
    [[nodiscard]] box<T> get(std::uint32_t lane) const { return {x0[lane], y0[lane], x1[lane], y1[lane]}; }
    void set(std::uint32_t lane, const box<T>& bounds) {
        x0[lane] = bounds.x0;
        y0[lane] = bounds.y0;
        x1[lane] = bounds.x1;
        y1[lane] = bounds.y1;
    }
};

struct alignas(32) chunk_tags {
    std::array<std::uint32_t, chunk_lanes> ids, slots;
};

/// A chunk is a box_quad and its chunk_tags, which are in separate arrays. This type has the size of both.
template <class T>
using box_chunk = std::array<std::byte, sizeof(box_quad<T>) + sizeof(chunk_tags)>;

/// A linked list of chunks. All chunks except the head are full.
struct box_list {
    std::uint32_t head = null_index;
    std::uint32_t size : 31 = 0;
    /// 1 if each chunk's successor is the chunk before it in memory, so that a scan need not wait for the links.
    std::uint32_t is_contiguous : 1 = 0;

    [[nodiscard]] std::uint32_t get_chunk_count() const { return (size + chunk_lanes - 1) / chunk_lanes; }
    [[nodiscard]] std::uint32_t get_head_lane_count() const { return (size - 1) % chunk_lanes + 1; }
};

/// Stores the boxes of all nodes. A chunk's used lanes come first. Unused lanes hold NaN, for which every comparison is
/// false. A box's storage index is its chunk's index * `chunk_lanes` + its lane.
template <class T>
class box_chunks {
public:
    // These three are indexed by chunk.
    [[nodiscard]] const box_quad<T>* get_quads() const { return quads_.data(); }
    [[nodiscard]] const chunk_tags* get_tags() const { return tags_.data(); }
    [[nodiscard]] const std::uint32_t* get_links() const { return next_.data(); }

    [[nodiscard]] box<T> get_box(std::uint32_t storage_index) const {
        return quads_[storage_index / chunk_lanes].get(storage_index % chunk_lanes);
    }
    void set_box(std::uint32_t storage_index, const box<T>& bounds) {
        quads_[storage_index / chunk_lanes].set(storage_index % chunk_lanes, bounds);
    }

    /// False while all boxes have the default collision_filter, which then takes no memory.
    [[nodiscard]] bool has_filters() const { return has_filters_; }
    void enable_filters() {
        categories_.assign(quads_.size() * chunk_lanes, collision_filter{}.category);
        masks_.assign(quads_.size() * chunk_lanes, collision_filter{}.mask);
        has_filters_ = true;
    }
    /// By storage index. Both require `has_filters()`.
    [[nodiscard]] const std::uint32_t* get_categories() const { return categories_.data(); }
    [[nodiscard]] const std::uint32_t* get_masks() const { return masks_.data(); }
    [[nodiscard]] collision_filter get_filter(std::uint32_t storage_index) const {
        return has_filters_ ? collision_filter{categories_[storage_index], masks_[storage_index]} : collision_filter{};
    }
    void set_filter(std::uint32_t storage_index, const collision_filter& filter) {
        if (!has_filters_) return;
        categories_[storage_index] = filter.category;
        masks_[storage_index] = filter.mask;
    }

    [[nodiscard]] stored_box<T> get_item(std::uint32_t storage_index) const {
        const chunk_tags& tags = tags_[storage_index / chunk_lanes];
        const std::uint32_t lane = storage_index % chunk_lanes;
        return {get_box(storage_index), tags.ids[lane], tags.slots[lane], get_filter(storage_index)};
    }
    void set_item(std::uint32_t storage_index, const stored_box<T>& item) {
        chunk_tags& tags = tags_[storage_index / chunk_lanes];
        set_box(storage_index, item.bounds);
        tags.ids[storage_index % chunk_lanes] = item.id;
        tags.slots[storage_index % chunk_lanes] = item.slot;
        set_filter(storage_index, item.filter);
    }

    /// Calls `callback(index)` for each chunk of the list.
    template <class Callback>
    void for_each_chunk(const box_list& list, Callback callback) const {
        for (std::uint32_t index = list.head, remaining = list.size; remaining > 0;
             index = next_[index], remaining -= chunk_lanes) {
            callback(index);
            if (remaining <= chunk_lanes) return;
        }
    }

    /// Calls `callback(item)` for each box of the list.
    template <class Callback>
    void for_each(const box_list& list, Callback callback) const {
        std::uint32_t lanes = list.get_head_lane_count();
        for_each_chunk(list, [&](std::uint32_t index) {
            for (std::uint32_t lane = 0; lane < lanes; ++lane) callback(get_item(index * chunk_lanes + lane));
            lanes = chunk_lanes;
        });
    }

    /// Calls `callback(item)` for each box of all lists.
    template <class Callback>
    void for_each(Callback callback) const {
        for (std::uint32_t index = 0; index < quads_.size(); ++index) {
            for (std::uint32_t lane = 0; lane < chunk_lanes && quads_[index].is_lane_used(lane); ++lane)
                callback(get_item(index * chunk_lanes + lane));
        }
    }

    /// Returns the storage index of the added box.
    [[gnu::always_inline]] std::uint32_t add(box_list& list, const stored_box<T>& item) {
        if (list.size % chunk_lanes == 0) {
            if (first_free_ == null_index) grow();
            list.is_contiguous = list.size == 0 || (list.is_contiguous != 0 && first_free_ == list.head + 1);
            move_head(first_free_, list.head);
        }
        const std::uint32_t storage_index = list.head * chunk_lanes + std::uint32_t{list.size++} % chunk_lanes;
        set_item(storage_index, item);
        return storage_index;
    }

    /// Overwrites the box at `storage_index` with the list's last box. Returns the slot of that last box.
    [[gnu::always_inline]] std::uint32_t remove(box_list& list, std::uint32_t storage_index) {
        const std::uint32_t lane = --list.size % chunk_lanes;
        const stored_box<T> last = get_item(list.head * chunk_lanes + lane);
        set_item(storage_index, last);
        quads_[list.head].set(lane, {nan, nan, nan, nan});
        if (lane == 0) move_head(list.head, first_free_);
        return last.slot;
    }

    /// Frees the list's chunks, and calls `callback(item)` for each of its boxes, which may add it to another list.
    template <class Callback>
    void drain(box_list list, Callback callback) {
        for (std::uint32_t lanes = list.get_head_lane_count(); list.head != null_index; lanes = chunk_lanes) {
            std::array<stored_box<T>, chunk_lanes> items;
            for (std::uint32_t lane = 0; lane < chunk_lanes; ++lane)
                items[lane] = get_item(list.head * chunk_lanes + lane);
            quads_[list.head] = unused_quad;
            move_head(list.head, first_free_);
            for (std::uint32_t lane = 0; lane < lanes; ++lane) callback(items[lane]);
        }
    }

    /// Frees all lists, and leaves `chunk_count` chunks, which the caller must all pass to `link_range`. If an
    /// allocation fails, nothing changes.
    void reset(std::size_t chunk_count) {
        resize(chunk_count);
        first_free_ = null_index;
    }

    /// Returns a list of `size` >= 1 boxes with consecutive storage indices from chunk `first_chunk`. The caller must
    /// pass each of these indices to `set_item`.
    box_list link_range(std::uint32_t first_chunk, std::uint32_t size) {
        const std::uint32_t head = first_chunk + (size - 1) / chunk_lanes;
        next_[first_chunk] = null_index;
        for (std::uint32_t index = first_chunk; index < head; ++index) next_[index + 1] = index;
        clear_chunk(head);
        return {head, size, 1};
    }

    /// Ensures that `add` can take `count` more chunks without an allocation.
    void reserve_additional(std::size_t count) { reserve(get_grown_size(quads_.size() + count)); }

    void shrink_to_fit() {
        quads_.shrink_to_fit();
        tags_.shrink_to_fit();
        for (auto* column : {&next_, &categories_, &masks_}) column->shrink_to_fit();
    }

    [[nodiscard]] std::size_t memory_bytes() const {
        return get_capacity_bytes(quads_) + get_capacity_bytes(tags_) + get_capacity_bytes(next_) +
               get_capacity_bytes(categories_) + get_capacity_bytes(masks_);
    }

private:
    static constexpr T nan = std::numeric_limits<T>::quiet_NaN();
    static constexpr box_quad<T> unused_quad = box_quad<T>::make_filled(nan, nan);

    /// Adds only 1/16, because assigning to a snapshot allocates whenever the chunk count has increased.
    static std::size_t get_grown_size(std::size_t size) { return size + size / 16 + 1; }

    [[gnu::noinline]] void grow() {
        const std::size_t old_size = quads_.size();
        resize(get_grown_size(old_size));
        for (auto index = static_cast<std::uint32_t>(quads_.size()); index-- > old_size;) {
            clear_chunk(index);
            next_[index] = std::exchange(first_free_, index);
        }
    }

    void clear_chunk(std::uint32_t index) {
        quads_[index] = unused_quad;
        tags_[index] = {};
        for (std::uint32_t lane = 0; lane < chunk_lanes; ++lane) set_filter(index * chunk_lanes + lane, {});
    }

    template <class Callback>
    void for_each_array(std::size_t chunk_count, Callback callback) {
        callback(quads_, chunk_count);
        callback(tags_, chunk_count);
        callback(next_, chunk_count);
        if (!has_filters_) return;
        callback(categories_, chunk_count * chunk_lanes);
        callback(masks_, chunk_count * chunk_lanes);
    }

    void reserve(std::size_t chunk_count) {
        for_each_array(chunk_count, [](auto& items, std::size_t count) { ensure_capacity(items, count); });
    }

    void resize(std::size_t chunk_count) {
        reserve(chunk_count);
        for_each_array(chunk_count, [](auto& items, std::size_t count) { items.resize(count); });
    }

    void move_head(std::uint32_t& source_head, std::uint32_t& target_head) {
        const std::uint32_t chunk_index = std::exchange(source_head, next_[source_head]);
        next_[chunk_index] = std::exchange(target_head, chunk_index);
    }

    box_vector<box_quad<T>> quads_;
    box_vector<chunk_tags> tags_;
    box_vector<std::uint32_t> next_;  ///< The next chunk of each chunk's list.
    box_vector<std::uint32_t> categories_, masks_;
    std::uint32_t first_free_ = null_index;
    bool has_filters_ = false;
};

}  // namespace quadscope::detail
