// Included before every source file when clang builds the server.
//
// libstdc++ 16 refers to this consteval template before it defines it, so clang 22 defers the instantiation to the end
// of the translation unit, and rejects every format string with a dynamic width or precision, such as "{:>{}}".
#pragma once

#include <format>

#if _GLIBCXX_RELEASE == 16
template void std::format_parse_context::__check_dynamic_spec<int, unsigned, long long, unsigned long long>(
    std::size_t) noexcept;
#endif
