# Used by the build, and installed with the library's CMake package.

# Sets error_variable to a message if the C++ compiler does not use libstdc++ 16 or later, and otherwise to "".
function(quadscope_check_libstdcxx error_variable)
  set(directory ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/quadscope_libstdcxx)
  file(WRITE ${directory}/release.cpp [[
#include <cstddef>
#define QUOTE(text) #text
#define EXPAND_AND_QUOTE(macro) QUOTE(macro)
#pragma message("libstdc++ release " EXPAND_AND_QUOTE(_GLIBCXX_RELEASE))
]])
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  # The last two flags keep the pragma from being an error under a user's -Werror or -pedantic-errors.
  try_compile(quadscope_libstdcxx_compiled ${directory} ${directory}/release.cpp
    COMPILE_DEFINITIONS -Wno-error -Wno-pedantic OUTPUT_VARIABLE output)
  unset(quadscope_libstdcxx_compiled CACHE)

  set(found "another standard library")
  if(output MATCHES "libstdc\\+\\+ release ([0-9]+)")
    if(CMAKE_MATCH_1 GREATER_EQUAL 16)
      set(${error_variable} "" PARENT_SCOPE)
      return()
    endif()
    set(found "libstdc++ ${CMAKE_MATCH_1}")
  endif()
  string(CONCAT error "quadscope needs libstdc++ 16 or later, but ${CMAKE_CXX_COMPILER} "
    "(${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}) uses ${found}. "
    "Compile with GCC 16, or pass --gcc-install-dir of GCC 16 to clang.")
  set(${error_variable} "${error}" PARENT_SCOPE)
endfunction()
