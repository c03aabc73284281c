add_executable(encode_golden_frames encode_golden_frames.cpp)
target_link_libraries(encode_golden_frames PRIVATE quadscope_protocol)

add_custom_target(regenerate_golden_frames COMMAND encode_golden_frames ${PROJECT_SOURCE_DIR}/protocol/golden VERBATIM)

add_custom_target(regenerate_scene_schemas
  COMMAND ${CMAKE_COMMAND} -E env QUADSCOPE_BINARY=$<TARGET_FILE:quadscope> node tests/golden/regenerate_scene_schemas.js
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
