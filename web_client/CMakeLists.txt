# A first build fetches the bundler. scripts/setup does the same when the lock file changes.
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/node_modules/esbuild)
  find_program(NPM_EXECUTABLE npm REQUIRED)
  message(STATUS "Installing the page's build tools with npm")
  execute_process(COMMAND ${NPM_EXECUTABLE} ci --omit=dev --no-audit --no-fund
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
endif()

set(page_dir ${CMAKE_CURRENT_BINARY_DIR}/page)
set(QUADSCOPE_PAGE_DIR ${page_dir} PARENT_SCOPE)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS *.ts *.css *.html *.svg *.js)
add_custom_command(OUTPUT ${page_dir}/index.html
  COMMAND ${NODE_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/build.js ${page_dir}
  DEPENDS ${page_sources} ${PROJECT_SOURCE_DIR}/package-lock.json
  COMMENT "Bundling the page")
add_custom_target(quadscope_page DEPENDS ${page_dir}/index.html)
