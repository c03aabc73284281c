find_package(PNG REQUIRED)
find_package(simdjson REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

quadscope_add_module(
  PUBLIC quadscope_queries
  PRIVATE PNG::PNG simdjson::simdjson ${CSV_LIBRARY})
