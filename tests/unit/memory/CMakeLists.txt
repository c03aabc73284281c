# A program of its own, because it replaces the global allocation functions.
find_package(spdlog REQUIRED)
add_executable(memory_tests
  allocation_failure_test.cpp allocation_tracker.cpp memory_estimate_test.cpp room_rollback_test.cpp)
target_link_libraries(memory_tests PRIVATE quadscope_api quadscope_test_support spdlog::spdlog GTest::gtest_main)
# The point indexes map their large buffers.
target_link_options(memory_tests PRIVATE LINKER:--wrap=mmap,--wrap=munmap)
# The time goes into the code under test, so optimizing these would only cost compile time.
target_compile_options(memory_tests PRIVATE -O0)
gtest_discover_tests(memory_tests TEST_PREFIX memory. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
