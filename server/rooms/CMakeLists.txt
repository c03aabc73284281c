find_package(PkgConfig REQUIRED)
# prometheus-cpp's CMake package would pull in an HTTP server and client.
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)
pkg_check_modules(qrcodegen REQUIRED IMPORTED_TARGET GLOBAL qrcodegencpp)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(quadscope_rooms STATIC ${sources})
target_link_libraries(quadscope_rooms
  PUBLIC quadscope_common quadscope_scenes quadscope_tuner PkgConfig::prometheus
  PRIVATE Boost::url OpenSSL::Crypto PkgConfig::qrcodegen spdlog::spdlog TBB::tbb Threads::Threads)
