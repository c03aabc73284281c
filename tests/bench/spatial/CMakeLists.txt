find_package(Boost 1.74 CONFIG REQUIRED)
find_package(box2d REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp REQUIRED)

add_executable(spatial_bench
  baseline_comparison.cpp
  boost_box_baseline.cpp
  boost_point_baseline.cpp
  box2d_baseline.cpp
  box_comparison.cpp
  cell_list_baseline.cpp
  javascript_baselines.cpp
  large_build.cpp
  main.cpp
  naive_comparison.cpp
  nanoflann_baseline.cpp
  point_matrix.cpp
  scaling.cpp
  workload.cpp)
target_include_directories(spatial_bench SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
target_link_libraries(spatial_bench PRIVATE quadscope_test_support Boost::headers box2d::box2d hwy::hwy)
# The baselines are templates, so they are optimized in these files.
set_source_files_properties(
  boost_box_baseline.cpp box2d_baseline.cpp naive_comparison.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(boost_point_baseline.cpp cell_list_baseline.cpp nanoflann_baseline.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")
