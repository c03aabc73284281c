set(page_source ${CMAKE_CURRENT_BINARY_DIR}/static_assets.cpp)
add_custom_command(OUTPUT ${page_source}
  COMMAND ${CMAKE_COMMAND} -DPAGE_DIR=${QUADSCOPE_PAGE_DIR} -DOUTPUT=${page_source}
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake
  DEPENDS quadscope_page ${QUADSCOPE_PAGE_DIR}/index.html ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake
  COMMENT "Embedding the page")

quadscope_add_module(PUBLIC quadscope_api PRIVATE quadscope_beast Boost::url spdlog::spdlog)
target_sources(quadscope_http PRIVATE ${page_source})
# A change of the page then recompiles no Beast.
set_source_files_properties(${page_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
