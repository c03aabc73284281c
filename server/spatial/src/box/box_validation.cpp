#include "box/box_validation.hpp"

#include <stdexcept>
#include <string>

#include "box/box_placement.hpp"
#include "common/validation.hpp"

namespace quadscope {
namespace {

void require(bool condition, const char* message) {
    if (!condition) throw std::logic_error(message);
}

}  // namespace

void detail::throw_invalid_box(std::string_view name, const box<double>& bounds) {
    throw std::invalid_argument(std::string(name) + " must be finite, with x0 <= x1 and y0 <= y1, got " +
                                format_box(bounds));
}

void detail::throw_invalid_cast(const swept_box<double>& shape) {
    if (!is_valid_box(shape.bounds)) throw_invalid_box("a ray's origin or a swept box's bounds", shape.bounds);
    if (std::isnan(shape.max_t)) throw std::invalid_argument("max_t must be a number, got NaN");
    throw std::invalid_argument("direction must be finite, got " +
                                format_numbers({shape.direction.x, shape.direction.y}));
}

void detail::throw_stale_handle(std::uint32_t slot, std::uint32_t serial) {
    throw std::invalid_argument("the handle is stale: its box is not in this tree (slot=" + std::to_string(slot) +
                                ", serial=" + std::to_string(serial) + ")");
}

void detail::throw_too_many_boxes(std::size_t count) {
    throw std::length_error("a tree holds at most 2^28 boxes, got " + std::to_string(count));
}

template <class T>
void box_tree<T>::validate() const {
    std::vector<std::uint32_t> node_counts_by_depth(store_.nodes_by_depth.size());
    const auto require_summary_contains = [&](std::uint32_t index, const box<T>& bounds, std::uint32_t category) {
        require(hull(store_.get_search_bounds(index), bounds) == store_.get_search_bounds(index),
                "a node's search bounds do not contain one of its boxes or children");
        require((category & ~store_.get_categories(index)) == 0,
                "a node lacks a category of one of its boxes or children");
    };
    for (std::vector<std::uint32_t> pending{0}; !pending.empty();) {
        const std::uint32_t index = pending.back();
        pending.pop_back();
        const node& current = store_.nodes[index];
        ++node_counts_by_depth.at(current.depth);
        require(store_.groups.at(detail::get_group_index(index)).child_groups[detail::get_group_lane(index)] ==
                    detail::get_group_index(current.first_child),
                "a node's entry in child_groups does not match its first_child");
        std::uint32_t count = 0;
        store_.chunks.for_each(store_.get_own_boxes(index), [&](const stored_box& item) {
            const auto extent = detail::to_center_extent(item.bounds);
            const detail::box_location& location = locations_.at(item.slot);
            require(++count <= current.count, "own_boxes has more entries than the node's count");
            require(location.node == index && location.id == item.id &&
                        store_.chunks.get_item(location.storage_index).slot == item.slot,
                    "a box's location record does not match its node, id or storage index");
            require(fits_node(extent, current) && !fits_child(extent, current),
                    "a box is not in the deepest node that fits it");
            require(quadscope::contains(current.bounds(), item.bounds), "a box is outside its node's bounds");
            require_summary_contains(index, item.bounds, item.filter.category);
        });
        require(count == store_.get_own_boxes(index).size, "own_boxes.size differs from the number of linked boxes");
        for (unsigned child = 0; child < 4 && !current.is_leaf(); ++child) {
            const node& child_node = store_.nodes[current.first_child + child];
            require(child_node.parent == index && child_node.max_half_extent <= current.max_half_extent,
                    "a child has the wrong parent index, or a larger max_half_extent than its parent");
            require_summary_contains(index, store_.get_search_bounds(current.first_child + child),
                                     store_.get_categories(current.first_child + child));
            count += child_node.count;
            pending.push_back(current.first_child + child);
        }
        require(count == current.count, "a node's count differs from the number of boxes in its subtree");
        require(current.is_leaf() == !should_split(current, options_), "a node should have been split or merged");
    }
    std::size_t box_count = 0;
    this->for_each([&](const box<T>& /*bounds*/, std::uint32_t /*id*/) { ++box_count; });
    require(box_count == this->size(), "the number of stored boxes differs from size()");
    require(node_counts_by_depth == store_.nodes_by_depth &&
                this->shape().nodes + 4 * free_groups_.size() == store_.nodes.size(),
            "the reachable and free nodes do not match nodes_by_depth or the node array");
}

template void box_tree<float>::validate() const;
template void box_tree<double>::validate() const;

}  // namespace quadscope
