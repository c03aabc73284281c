find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED)

add_library(fuzz_support STATIC checks.cpp test_server.cpp)
target_link_libraries(fuzz_support PUBLIC quadscope_api quadscope_test_support PRIVATE spdlog::spdlog)

# The preset has put coverage counters into all code already, so libFuzzer is only linked.
function(add_fuzzer name)
  add_executable(fuzz_${name} ${name}_fuzzer.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

add_library(fuzz_json_mutator OBJECT json_mutator.cpp)
target_link_libraries(fuzz_json_mutator PRIVATE quadscope_protocol)

add_fuzzer(calls fuzz_json_mutator)
add_fuzzer(files ZLIB::ZLIB)
add_fuzzer(frames)
add_fuzzer(relay fuzz_json_mutator quadscope_relay)
