#pragma once

#include <cstddef>
#include <cstdint>

namespace quadscope {

/// The cost of a query in a plain recursive traversal, independent of the index's optimizations.
struct query_stats {
    std::size_t opened = 0;   ///< Leaves that the area touches, empty ones too.
    std::size_t checked = 0;  ///< Points in those leaves.
    std::size_t found = 0;    ///< Points inside the area.
    friend bool operator==(const query_stats&, const query_stats&) = default;
};

struct tree_shape {
    std::size_t nodes = 1;   ///< All cells.
    std::size_t leaves = 1;  ///< Empty ones too.
    unsigned depth = 0;      ///< Depth of the deepest leaf; the root has depth 0.
    friend bool operator==(const tree_shape&, const tree_shape&) = default;
};

/// One cell of an index, valid until the next build.
struct cell {
    std::uint32_t begin = 0, end = 0;  ///< The slots of its points, those of its descendants included.
    std::uint32_t depth = 0;
    bool is_leaf = true;
    std::uint32_t node = 0;  ///< An opaque value of the index that returned the cell.

    [[nodiscard]] constexpr std::uint32_t size() const { return end - begin; }
};

}  // namespace quadscope
