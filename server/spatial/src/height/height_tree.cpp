#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include <quadscope/height_tree.hpp>

#include "height/node_indexing.hpp"

namespace quadscope {
namespace {

std::uint16_t compute_side(std::size_t sample_count) {
    for (std::size_t side = 16; side <= 1 << 15; side *= 2) {
        if ((side + 1) * (side + 1) == sample_count) return static_cast<std::uint16_t>(side);
    }
    throw std::invalid_argument("there must be size x size samples, where size is 2^n + 1 from 17 to 32769, got " +
                                std::to_string(sample_count));
}

sample_range merge_ranges(const std::array<sample_range, 4>& ranges) {
    return {std::min({ranges[0].least, ranges[1].least, ranges[2].least, ranges[3].least}),
            std::max({ranges[0].greatest, ranges[1].greatest, ranges[2].greatest, ranges[3].greatest})};
}

}  // namespace

height_tree::height_tree(std::vector<std::uint16_t> samples, double height_scale, std::uint32_t patch_cells)
    : samples_(std::move(samples)),
      height_scale_(height_scale),
      side_(compute_side(samples_.size())),
      patch_cells_(patch_cells) {
    if (!std::isfinite(height_scale) || height_scale <= 0) {
        throw std::invalid_argument("height_scale must be finite and above 0, got " + std::to_string(height_scale));
    }
    if (!std::has_single_bit(patch_cells) || patch_cells < 2 || patch_cells > side_) {
        throw std::invalid_argument("patch_cells must be a power of two from 2 to " + std::to_string(side_) + ", got " +
                                    std::to_string(patch_cells));
    }
    build_ranges();
    build_errors();
}

sample_range height_tree::range(height_node node) const {
    if (node.width == side_) return root_range_;
    if (node.width < block_width) return compute_sample_range(node);
    const unsigned child_index = ((node.col & node.width) != 0 ? 1 : 0) + ((node.row & node.width) != 0 ? 2 : 0);
    return ranges_[detail::get_node_index(detail::get_parent(node), side_)][child_index];
}

double height_tree::error(height_node node) const {
    return node.width > patch_cells_ ? errors_[detail::get_node_index(node, side_)] : 0;
}

sample_range height_tree::compute_sample_range(height_node node) const {
    sample_range result{0xffff, 0};
    for (unsigned row = 0; row <= node.width; ++row) {
        for (const auto sample : std::span(get_sample_pointer(node.col, node.row + row), node.width + 1U)) {
            result = {std::min(result.least, sample), std::max(result.greatest, sample)};
        }
    }
    return result;
}

void height_tree::build_ranges() {
    ranges_.resize(detail::count_nodes_wider_than(block_width, side_));
    detail::for_each_node_bottom_up(2 * block_width, side_, [&](height_node node) {
        auto& node_ranges = ranges_[detail::get_node_index(node, side_)];
        for (unsigned child_index = 0; child_index < 4; ++child_index) {
            const auto child = node.child(child_index);
            node_ranges[child_index] = child.width == block_width
                                           ? compute_sample_range(child)
                                           : merge_ranges(ranges_[detail::get_node_index(child, side_)]);
        }
    });
    root_range_ = merge_ranges(ranges_.front());
}

/// Returns the maximum vertical distance from the node's patch to the vertices that its children's patches add.
double height_tree::compute_subdivision_error(height_node node) const {
    const std::size_t step = node.width / patch_cells_, half = step / 2;
    int doubled_max_error = 0;
    const auto update_max_error = [&](int middle, int from, int to) {
        doubled_max_error = std::max(doubled_max_error, std::abs(2 * middle - from - to));
    };
    for (std::size_t row = 0; row < node.width; row += step) {
        const auto* top = get_sample_pointer(node.col, node.row + row);
        const auto *middle = top + half * size(), *bottom = top + step * size();
        for (std::size_t left = 0; left < node.width; left += step) {
            update_max_error(top[left + half], top[left], top[left + step]);
            update_max_error(bottom[left + half], bottom[left], bottom[left + step]);
            update_max_error(middle[left], top[left], bottom[left]);
            update_max_error(middle[left + half], top[left], bottom[left + step]);
        }
        update_max_error(middle[node.width], top[node.width], bottom[node.width]);
    }
    return doubled_max_error * height_scale_ / 2;
}

void height_tree::build_errors() {
    errors_.resize(detail::count_nodes_wider_than(patch_cells_, side_));
    detail::for_each_node_bottom_up(2 * patch_cells_, side_, [&](height_node node) {
        double max_child_error = 0;
        for (unsigned child_index = 0; child_index < 4; ++child_index)
            max_child_error = std::max(max_child_error, error(node.child(child_index)));
        errors_[detail::get_node_index(node, side_)] = max_child_error + compute_subdivision_error(node);
    });
}

}  // namespace quadscope
