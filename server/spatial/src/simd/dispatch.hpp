#pragma once

#include <tuple>

namespace quadscope::detail {

/// The float and double kernels of one instruction set.
template <template <class> class Kernels>
using kernel_tables = std::tuple<Kernels<float>, Kernels<double>>;

}  // namespace quadscope::detail

/// Defines Kernels<T>::get_best_table(). `tables` is a function in each target's namespace that returns its
/// kernel_tables.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define QUADSCOPE_DISPATCH(Kernels, tables)                           \
    HWY_EXPORT(tables);                                               \
    template <class T>                                                \
    const Kernels<T>& Kernels<T>::get_best_table() {                  \
        return std::get<Kernels<T>>(*HWY_DYNAMIC_DISPATCH(tables)()); \
    }                                                                 \
    template struct Kernels<float>;                                   \
    template struct Kernels<double>;
// NOLINTEND(bugprone-macro-parentheses)
