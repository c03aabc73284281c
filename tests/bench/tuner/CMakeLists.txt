add_executable(tuner_referee reference_benchmark.cpp)
target_link_libraries(tuner_referee PRIVATE quadscope::spatial)
