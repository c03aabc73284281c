# prometheus-cpp's CMake package would pull in an HTTP server and client.
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)

quadscope_add_module(PUBLIC quadscope_scenes PkgConfig::prometheus)
