file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(quadscope ${sources})
quadscope_add_include_root(quadscope PRIVATE)
target_link_libraries(quadscope
  PRIVATE quadscope_http quadscope_loadtest quadscope_relay quadscope_tuner
          CLI11::CLI11 OpenSSL::Crypto spdlog::spdlog TBB::tbb)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS QUADSCOPE_VERSION="${PROJECT_VERSION}")

include(jemalloc.cmake)
quadscope_link_jemalloc(quadscope)

quadscope_install_with_runtime(quadscope server)
