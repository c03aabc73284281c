# A user's project: it builds each C++ example of docs/library.md against the installed library, and runs it.
cmake_minimum_required(VERSION 3.22)
project(library_examples LANGUAGES CXX)

find_package(quadscope 0.1 REQUIRED)

file(READ ${DOCUMENT} rest)
set(number 0)
while(rest MATCHES "```cpp\n([^`]*)```(.*)")
  math(EXPR number "${number} + 1")
  file(WRITE ${PROJECT_BINARY_DIR}/example_${number}.cpp "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
  add_executable(example_${number} ${PROJECT_BINARY_DIR}/example_${number}.cpp)
  target_link_libraries(example_${number} PRIVATE quadscope::spatial)
  add_custom_command(TARGET example_${number} POST_BUILD COMMAND example_${number})
endwhile()

if(number EQUAL 0)
  message(FATAL_ERROR "${DOCUMENT} has no C++ example")
endif()
