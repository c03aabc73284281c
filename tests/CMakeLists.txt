add_subdirectory(support)

if(QUADSCOPE_BUILD_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
  add_subdirectory(unit/spatial)
  if(QUADSCOPE_BUILD_SERVER)
    add_subdirectory(unit/server)
  endif()
endif()

if(QUADSCOPE_BUILD_BENCHMARKS)
  add_subdirectory(bench/spatial)
endif()
