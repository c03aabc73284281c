# Rejects a toolchain that is older than the project needs.
include(${PROJECT_SOURCE_DIR}/server/spatial/check_libstdcxx.cmake)

function(quadscope_reject_toolchain reason)
  message(FATAL_ERROR "${reason}\n"
    "`${PROJECT_SOURCE_DIR}/scripts/install-toolchain DIRECTORY` installs GCC 16, CMake 4.4 and Node.js 26 "
    "(see docs/install.md). Afterwards delete ${CMAKE_BINARY_DIR}, where CMake has cached the old tools.")
endfunction()

block()
  set(minimum_version_GNU 16)
  set(minimum_version_Clang 22)
  set(minimum_version ${minimum_version_${CMAKE_CXX_COMPILER_ID}})
  if(NOT minimum_version OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS minimum_version)
    quadscope_reject_toolchain("quadscope needs GCC 16 or clang 22, or later, but ${CMAKE_CXX_COMPILER} is \
${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}.")
  endif()
  quadscope_check_libstdcxx(error)
  if(error)
    quadscope_reject_toolchain("${error}")
  endif()
endblock()

if(QUADSCOPE_BUILD_SERVER)
  find_program(NODE_EXECUTABLE node)
  if(NOT NODE_EXECUTABLE)
    quadscope_reject_toolchain("quadscope needs Node.js 26 or later, but there is no node on PATH.")
  endif()
  execute_process(COMMAND ${NODE_EXECUTABLE} --print process.versions.node
    OUTPUT_VARIABLE node_version OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  if(node_version VERSION_LESS 26)
    quadscope_reject_toolchain("quadscope needs Node.js 26 or later, but ${NODE_EXECUTABLE} is ${node_version}.")
  endif()
endif()
