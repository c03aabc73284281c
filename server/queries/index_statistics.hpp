#pragma once

#include <quadscope/cell.hpp>

namespace quadscope::queries {

struct index_statistics {
    std::size_t count = 0;
    tree_shape shape;
    std::uint64_t step_ns = 0, build_ns = 0;
};

}  // namespace quadscope::queries
