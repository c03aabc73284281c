find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
find_package(CLI11 REQUIRED)
find_package(glm REQUIRED)
find_package(hwy REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)

# Beast 1.81's http/impl/field.ipp uses std::uint32_t without including <cstdint>.
add_library(quadscope_beast INTERFACE)
target_compile_options(quadscope_beast INTERFACE "SHELL:-include cstdint")

# Each directory is one target, which links only to those before it.
add_subdirectory(common)
add_subdirectory(../protocol ../protocol)
foreach(module datasets queries io tuner scenes resources auth rooms streaming api http relay client loadtest cli)
  add_subdirectory(${module})
endforeach()
