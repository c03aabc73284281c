option(QUADSCOPE_WITH_NATS "Build in the NATS client, which edges need" ON)

if(QUADSCOPE_WITH_NATS)
  # Debian's CMake package of libnats names files that it doesn't ship.
  pkg_check_modules(nats REQUIRED IMPORTED_TARGET GLOBAL libnats)
  quadscope_add_module(EXCLUDE /no_broker PUBLIC quadscope_api PRIVATE Boost::url PkgConfig::nats spdlog::spdlog)
else()
  quadscope_add_module(EXCLUDE "/(broker|nats_)" PUBLIC quadscope_api PRIVATE spdlog::spdlog)
endif()
target_compile_definitions(quadscope_relay PRIVATE QUADSCOPE_VERSION="${PROJECT_VERSION}")
