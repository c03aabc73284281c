find_path(XXHASH_HEADERS xxhash.h REQUIRED)

quadscope_add_module(PUBLIC quadscope::spatial quadscope_protocol)
target_include_directories(quadscope_datasets SYSTEM PRIVATE ${XXHASH_HEADERS})
