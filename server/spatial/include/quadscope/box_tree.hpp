#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <quadscope/box_index.hpp>

namespace quadscope {

namespace detail {
template <class T>
class pair_finder;
class pair_tracker;
template <class T>
struct center_extent;
}  // namespace detail

template <class T>
struct box_options {
    /// The root cell is a square on the longer side of `world`. Without a value, it is fitted to the boxes. Boxes
    /// outside it are still stored and found.
    std::optional<box<T>> world;
    std::uint32_t capacity = 64;  ///< A leaf with more boxes splits; a subtree with at most this many merges.
    unsigned max_depth = 48;      ///< At most 64.
};

/// Identifies a box in the tree that returned it, until the box is removed. A default-constructed handle is invalid.
struct box_handle {
    std::uint32_t slot = detail::null_index, serial = 0;
    friend bool operator==(const box_handle&, const box_handle&) = default;
};

/// Cumulative counts since construction.
struct box_tree_counters {
    std::uint64_t relocated = 0;  ///< Updates that moved a box to another node.
    std::uint64_t splits = 0, merges = 0;
    std::uint64_t pair_tests = 0;  ///< Tests of one box against another.
};

/// A loose quadtree of moving boxes with float or double coordinates. A box that is not finite or has x0 > x1 or
/// y0 > y1, and a stale handle, throw std::invalid_argument and change nothing.
template <class T>
class box_tree : public box_index<T> {
public:
    using options = box_options<T>;
    using handle = box_handle;

    box_tree() : box_tree(options{}) {}
    explicit box_tree(const options& initial_options);
    /// A tree that was moved from may only be assigned to or destroyed.
    box_tree(box_tree&& other) noexcept;
    box_tree& operator=(box_tree&& other) noexcept;
    ~box_tree();

    /// `id` is chosen by the caller, and need not be unique.
    handle insert(const box<T>& bounds, std::uint32_t id, const collision_filter& filter = {});
    /// Inserts `boxes[i]` with `ids[i]` and the default filter, and replaces `handles` by their handles. If it throws,
    /// even std::bad_alloc, the tree keeps its boxes and `handles` is unchanged.
    void insert_batch(std::span<const box<T>> boxes, std::span<const std::uint32_t> ids,
                      std::vector<box_handle>& handles);
    /// Changes no structure while the box stays within its node.
    void update(handle item, const box<T>& bounds);
    void set_collision_filter(handle item, const collision_filter& filter);
    [[nodiscard]] collision_filter get_collision_filter(handle item) const;
    void remove(handle item);
    /// Keeps the memory, and makes all handles stale.
    void clear();

    [[nodiscard]] bool contains(handle item) const {
        return item.slot < locations_.size() && item.serial != 0 && locations_[item.slot].serial == item.serial;
    }

    /// Appends each pair of touching boxes that `can_collide` once, with the smaller id first. Pairs of unchanged boxes
    /// are cached.
    /// Returns false, and appends nothing, if the search exceeds `max_work`: a test counts 1 and a pair 16.
    bool pairs(std::vector<id_pair>& out, std::uint64_t max_work = std::numeric_limits<std::uint64_t>::max());

    /// Replaces `began` by the pairs that did not exist at the last successful call, and `ended` by those that no
    /// longer exist, both in ascending order. Returns false, and changes neither, if the search exceeds `max_work`.
    bool find_pair_changes(std::vector<id_pair>& began, std::vector<id_pair>& ended,
                           std::uint64_t max_work = std::numeric_limits<std::uint64_t>::max());

    using box_index<T>::visit_pairs;
    /// As box_index::visit_pairs, but reuses its memory and the cached pairs of resting boxes, as `pairs` does.
    /// `visitor` must not call a non-const member of this tree.
    template <class Visitor>
    bool visit_pairs(Visitor visitor, std::uint64_t max_work = std::numeric_limits<std::uint64_t>::max()) {
        return find_pairs(detail::pair_callback(visitor), max_work);
    }

    [[nodiscard]] std::shared_ptr<const box_index<T>> snapshot() const { return std::make_shared<box_index<T>>(*this); }

    [[nodiscard]] const box_tree_counters& counters() const { return counters_; }
    [[nodiscard]] std::size_t memory_bytes() const;

    /// Throws std::logic_error if the structure is broken. For tests.
    void validate() const;

private:
    using box_index<T>::store_;
    using node = detail::box_node<T>;
    using stored_box = detail::stored_box<T>;
    using center_extent = detail::center_extent<T>;

    bool find_pairs(detail::pair_callback visitor, std::uint64_t max_work);
    void validate_handle(handle item) const;
    void mark_changed(std::uint32_t slot);
    void enable_filters_for(const collision_filter& filter);

    void reserve_slots(std::size_t count);
    handle acquire_slot(std::uint32_t id);
    handle insert_valid_box(const box<T>& bounds, std::uint32_t id, const collision_filter& filter);
    void erase_slot(std::uint32_t slot);
    void relocate(std::uint32_t slot, const box<T>& bounds, const center_extent& extent);
    void link(const stored_box& item, std::uint32_t index);
    void unlink(std::uint32_t slot);
    std::uint32_t descend_and_count(std::uint32_t subtree_root, const center_extent& extent);
    void link_and_split(const stored_box& item, std::uint32_t index);
    void split(std::uint32_t index);
    void merge_upward(std::uint32_t start_node);
    void count_if_misplaced(const center_extent& extent, std::uint32_t index);
    void refit_world_if_needed();

    void insert_each(std::span<const box<T>> boxes, std::span<const std::uint32_t> ids, std::vector<handle>& handles);
    void acquire_slots(std::span<handle> handles);
    /// The validated arguments of `insert_batch`, for which slots and handles are reserved.
    struct new_boxes {
        std::span<const box<T>> boxes;
        std::span<const std::uint32_t> ids;
        box<T> centers;  ///< The bounds of the boxes' centres.
        std::vector<handle>* handles;
    };
    void rebuild(std::optional<detail::box_world<T>> world, const new_boxes& batch = {});

    options options_;
    detail::box_world<T> world_;
    detail::box_vector<detail::box_location> locations_;  ///< By slot.
    std::uint32_t free_slot_ = detail::null_index, last_serial_ = 0;
    std::vector<std::uint32_t> free_groups_;  ///< First indices of unused groups of four nodes.
    std::size_t misplaced_count_ = 0;         ///< Boxes placed outside the world or too deep since the last rebuild.
    std::vector<std::uint8_t> is_changed_;    ///< By slot, since the last `pairs`.
    detail::box_vector<std::uint32_t> changed_slots_;
    box_tree_counters counters_;
    std::unique_ptr<detail::pair_finder<T>> finder_;
    std::unique_ptr<detail::pair_tracker> tracker_;
};

}  // namespace quadscope
