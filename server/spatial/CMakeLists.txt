find_package(hwy 1.0 REQUIRED)
find_package(TBB REQUIRED)

add_library(quadscope_spatial STATIC
  src/box/box_globe.cpp
  src/box/box_index.cpp
  src/box/box_layout.cpp
  src/box/box_tree.cpp
  src/box/box_tree_batch.cpp
  src/box/box_validation.cpp
  src/box/neighbor_selector.cpp
  src/box/packed_boxes.cpp
  src/box/pair_finder.cpp
  src/box/pair_tracker.cpp
  src/common/buffer.cpp
  src/common/parallel_executor.cpp
  src/common/validation.cpp
  src/height/frustum.cpp
  src/height/height_culling.cpp
  src/height/height_patches.cpp
  src/height/height_tree.cpp
  src/point/grid_layout.cpp
  src/point/point_batch.cpp
  src/point/point_index.cpp
  src/point/point_nearest.cpp
  src/point/point_pairs.cpp
  src/point/point_queries.cpp
  src/point/point_store.cpp
  src/point/tree_layout.cpp
  src/simd/box_build_kernels.cpp
  src/simd/box_kernels.cpp
  src/simd/box_search_kernels.cpp
  src/simd/build_kernels.cpp
  src/simd/nearest_kernels.cpp
  src/simd/pair_kernels.cpp
  src/simd/query_kernels.cpp)
add_library(quadscope::spatial ALIAS quadscope_spatial)
set_target_properties(quadscope_spatial PROPERTIES EXPORT_NAME spatial POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)

target_compile_features(quadscope_spatial PUBLIC cxx_std_20)
target_include_directories(quadscope_spatial
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_link_libraries(quadscope_spatial PRIVATE hwy::hwy TBB::tbb)
# GCC's SLP vectorizer merges the loads of a shape's members, which then wait for the separate stores that wrote them.
set_source_files_properties(src/point/point_batch.cpp src/point/point_nearest.cpp src/point/point_queries.cpp
  PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
# Unoptimized SIMD wrappers are too slow to debug or test anything with, and a user's project may name no build type.
target_compile_options(quadscope_spatial PRIVATE
  $<$<CONFIG:Debug>:-O1> $<$<CONFIG:>:-O2> -fno-math-errno -fno-semantic-interposition)

if(NOT QUADSCOPE_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/quadscope)
write_basic_package_version_file(quadscope-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS quadscope_spatial EXPORT quadscope-targets ARCHIVE COMPONENT library)
install(DIRECTORY include/quadscope TYPE INCLUDE COMPONENT library)
install(EXPORT quadscope-targets NAMESPACE quadscope:: DESTINATION ${package_dir} COMPONENT library)
install(FILES check_libstdcxx.cmake quadscope-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/quadscope-config-version.cmake
  DESTINATION ${package_dir} COMPONENT library)
