#include <quadscope/detail/point_store.hpp>

namespace quadscope::detail {

template <class T>
void point_store<T>::reset(std::uint32_t count, const box<T>& bounds) {
    constexpr std::size_t slots_per_line = 16;
    size_ = 0;
    // An odd number of cache lines keeps the same slot of the three columns out of the same cache set.
    const std::size_t lines = ((count + padding) / slots_per_line + 1) | 1U;
    stride_ = count == 0 ? 0 : lines * slots_per_line;
    memory_.resize_discarding(stride_ * (2 * sizeof(T) + sizeof(std::uint32_t)));
    size_ = count;
    bounds_ = bounds;
}

template class point_store<float>;
template class point_store<double>;

}  // namespace quadscope::detail
