#pragma once

#include <quadscope/geometry.hpp>

namespace quadscope::detail {

/// touches() without branches, for loops in which the result is unpredictable. False if either box is NaN.
template <class A, class B>
bool touches_branchless(const box<A>& a, const box<B>& b) {
    return static_cast<bool>(int{a.x0 <= b.x1} & int{b.x0 <= a.x1} & int{a.y0 <= b.y1} & int{b.y0 <= a.y1});
}

}  // namespace quadscope::detail
