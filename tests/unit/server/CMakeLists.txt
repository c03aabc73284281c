find_package(hwy 1.0 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(server_tests ${sources} ${PROJECT_SOURCE_DIR}/server/cli/terminal.cpp)
target_link_libraries(server_tests PRIVATE quadscope_http quadscope_relay quadscope_tuner quadscope_test_support
  hwy::hwy GTest::gtest_main)
target_include_directories(server_tests PRIVATE ${PROJECT_BINARY_DIR}/server/cli/include)
target_compile_definitions(server_tests PRIVATE GOLDEN_DIR="${PROJECT_SOURCE_DIR}/protocol/golden")
# The time goes into the code under test, so optimizing these would only cost compile time.
target_compile_options(server_tests PRIVATE -O0)
gtest_discover_tests(server_tests TEST_PREFIX server. DISCOVERY_MODE PRE_TEST)
