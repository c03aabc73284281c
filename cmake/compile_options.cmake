set(CMAKE_CXX_STANDARD 26)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# No source uses modules, and scanning for them would turn unity builds off (CMP0155).
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

# Fused multiply-add rounds differently, and results must not depend on the SIMD target.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# In C++26 GCC zeroes every uninitialized local. For the kernels' scratch arrays that makes a small query 50 % slower.
add_compile_options(-ftrivial-auto-var-init=uninitialized)
if(QUADSCOPE_BUILD_SERVER AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_compile_options(--include=${CMAKE_CURRENT_LIST_DIR}/dynamic_format_spec.hpp)
  # #embed is part of C++26, but clang 22 still calls it an extension.
  add_compile_options(-Wno-c23-extensions)
endif()

# Nearly every processor with SSSE3 has SSE4 too, so that target would only cost compile time. The kernels keep vectors
# in structs and arrays, which SVE's sizeless types forbid, so ARM64 uses NEON.
add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # NEON is part of ARM64, so it needs no run-time dispatch, and this is the only macro that turns off Highway 1.0's.
  # With dispatch, GCC compiles kernels for "+crypto", and cannot inline their vectors into implicit constructors.
  add_compile_definitions(TOOLCHAIN_MISS_SYS_AUXV_H)
endif()
