# Links jemalloc to the target, except where it cannot work. Without it the program uses the C library's allocator.
function(quadscope_link_jemalloc target)
  # A sanitizer brings its own allocator.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "-fsanitize")
    return()
  endif()
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)

  # jemalloc aborts on a kernel whose page size exceeds the one that it was built for. x86-64 always has 4 KiB pages,
  # while an ARM64 program may be run with up to 64 KiB.
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set(exit_code "not run")
    if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
      try_run(exit_code compiled SOURCE_FROM_CONTENT page_size.cpp [[
#include <jemalloc/jemalloc.h>
int main() {
    size_t page_size = 0, value_size = sizeof page_size;
    return mallctl("arenas.page", &page_size, &value_size, nullptr, 0) != 0 || page_size < 65536;
}
]] LINK_LIBRARIES PkgConfig::jemalloc NO_CACHE)
    endif()
    if(NOT exit_code EQUAL 0)
      message(NOTICE "Building without jemalloc: ${jemalloc_LINK_LIBRARIES} is not known to support 64 KiB pages.")
      return()
    endif()
  endif()

  target_link_libraries(${target} PRIVATE PkgConfig::jemalloc)
  target_compile_definitions(${target} PRIVATE QUADSCOPE_HAS_JEMALLOC)
endfunction()
