find_package(Boost 1.74 CONFIG REQUIRED)
find_package(box2d REQUIRED)

add_executable(box_bench baselines.cpp box_workload.cpp main.cpp quadscope_index.cpp)
target_include_directories(box_bench PRIVATE ..)
target_link_libraries(box_bench PRIVATE quadscope_test_support Boost::headers box2d::box2d)
# The baselines are templates, so they are optimized in this file.
if(NOT CMAKE_CROSSCOMPILING)
  set_source_files_properties(baselines.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native" SKIP_UNITY_BUILD_INCLUSION ON)
endif()
