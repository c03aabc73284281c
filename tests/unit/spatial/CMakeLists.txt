find_package(hwy 1.0 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(spatial_tests ${sources})
target_link_libraries(spatial_tests PRIVATE quadscope_test_support hwy::hwy GTest::gtest_main)
# The oracles look at every point, which is too slow without optimization; more than this only costs compile time.
target_compile_options(spatial_tests PRIVATE -O1)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  # This death test executes its own binary, which fails under qemu-user without binfmt_misc.
  set(test_filter TEST_FILTER -point_tree.one_thread_starts_no_worker)
endif()
gtest_discover_tests(spatial_tests TEST_PREFIX spatial. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES ${test_filter})

# A sanitized library links only into a sanitized program.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(REGEX MATCHALL "-fsanitize=[^ ]+" sanitizers "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
list(JOIN sanitizers " " sanitizers)
add_test(NAME spatial.documented_examples_run_against_an_install
  COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/installed
    -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -DTOOLCHAIN=${CMAKE_TOOLCHAIN_FILE}
    -DFLAGS=${sanitizers} "-DRPATH=${CMAKE_BUILD_RPATH}"
    -DDOCS=${PROJECT_SOURCE_DIR}/docs -P ${CMAKE_CURRENT_SOURCE_DIR}/installed/check.cmake)
