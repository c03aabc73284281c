cmake_minimum_required(VERSION 4.4)
project(quadscope VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Live visualization of spatial indexes, and the indexes as a library")

# A project that includes this one gets only the library, which needs no Boost and no Node.
option(QUADSCOPE_BUILD_SERVER "Build the quadscope program" ${PROJECT_IS_TOP_LEVEL})
option(QUADSCOPE_INSTALL "Install the library with the project" ${PROJECT_IS_TOP_LEVEL})
option(QUADSCOPE_BUILD_TESTS "Build the tests" OFF)
option(QUADSCOPE_BUILD_BENCHMARKS "Build the benchmarks" OFF)

include(GNUInstallDirs)
include(cmake/requirements.cmake)
include(cmake/compile_options.cmake)
include(cmake/cxx_runtime.cmake)

add_subdirectory(server/spatial)

if(QUADSCOPE_BUILD_SERVER)
  include(cmake/modules.cmake)
  add_subdirectory(web_client)
  add_subdirectory(server)
  if(PROJECT_IS_TOP_LEVEL AND QUADSCOPE_INSTALL)
    add_subdirectory(packaging)
  endif()
endif()

if(QUADSCOPE_BUILD_TESTS OR QUADSCOPE_BUILD_BENCHMARKS)
  enable_testing()
  add_subdirectory(tests)
endif()
