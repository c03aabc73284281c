find_package(hwy 1.0 REQUIRED)

add_executable(rocks_bench main.cpp)
target_link_libraries(rocks_bench PRIVATE quadscope_scenes hwy::hwy)
