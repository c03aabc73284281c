include(${CMAKE_CURRENT_LIST_DIR}/check_libstdcxx.cmake)
quadscope_check_libstdcxx(quadscope_NOT_FOUND_MESSAGE)
if(quadscope_NOT_FOUND_MESSAGE)
  set(quadscope_FOUND FALSE)
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(hwy 1.0)
find_dependency(TBB)

include(${CMAKE_CURRENT_LIST_DIR}/quadscope-targets.cmake)
