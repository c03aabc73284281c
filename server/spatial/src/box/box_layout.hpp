#pragma once

#include <span>

#include <quadscope/box_tree.hpp>

namespace quadscope::detail {

/// Splits the empty root of `store` as inserting `boxes` would, and sets each node's `count` and `own_boxes.size`. It
/// stores no box. Returns each box's node. Children get greater indices than their parents.
template <class T>
box_vector<std::uint32_t> build_box_layout(box_store<T>& store, const box_options<T>& options,
                                           std::span<const box<T>> boxes);

}  // namespace quadscope::detail
