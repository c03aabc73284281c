#pragma once

#include <quadscope/box_tree.hpp>
#include <span>
#include <string_view>

#include "scenes/scene.hpp"

namespace quadscope::scenes::boxes {

using id_pair = std::pair<std::uint32_t, std::uint32_t>;

/// In the units of box_tree::pairs. A million boxes at the defaults take about a third of it.
inline constexpr std::uint64_t max_pair_work = 250'000'000;

/// The result of one pair search, in memory linear in the number of boxes: the exact count, a collision flag for each
/// box, and the first pairs.
class pair_summary {
public:
    /// The ids of `tree` are 0 to its size - 1. `exact_boxes` is empty, or gives the boxes by id if the tree holds some
    /// of them wider than they are, because they cross ±180. It must outlive the calls of `list_pairs`.
    template <class T>
    void search_tree(box_tree<T>& tree, std::span<const box<double>> exact_boxes = {});

    /// `index` is a copy of the searched tree. Throws request_error if the search exceeded `max_pair_work`; the message
    /// asks to lower `parameter_names`.
    template <class T>
    queries::pair_list list_pairs(const box_index<T>& index, std::size_t limit, std::string_view parameter_names) const;

    /// Absent if the search exceeded `max_pair_work`.
    std::optional<std::size_t> get_count() const { return count_; }
    bool is_colliding(std::uint32_t id) const { return collision_flags_[id] != 0; }
    std::uint64_t get_search_ns() const { return search_ns_; }
    std::size_t get_memory_bytes() const {
        return stored_pairs_.capacity() * sizeof(id_pair) + collision_flags_.capacity();
    }

private:
    void set_collision_flags(std::span<const id_pair> pairs);

    std::optional<std::size_t> count_;
    std::vector<id_pair> stored_pairs_;  ///< At most get_max_stored_pairs.
    std::vector<std::uint8_t> collision_flags_;
    std::span<const box<double>> exact_boxes_;
    std::uint64_t search_ns_ = 0;
};

}  // namespace quadscope::scenes::boxes
