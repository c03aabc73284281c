# Toolchain file: clang 22 for aarch64, with the sysroot of scripts/install-arm64-sysroot. Programs run under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
file(REAL_PATH ${CMAKE_CURRENT_LIST_DIR}/../build/arm64-sysroot CMAKE_SYSROOT)
file(GLOB gcc_install_directory ${CMAKE_SYSROOT}/opt/gcc/lib/gcc/aarch64-conda-linux-gnu/*)
if(NOT gcc_install_directory)
  message(FATAL_ERROR "${CMAKE_SYSROOT} has no GCC libraries. Run scripts/install-arm64-sysroot.")
endif()

set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_FLAGS_INIT --gcc-install-dir=${gcc_install_directory})
set(CMAKE_LINKER_TYPE LLD)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${CMAKE_SYSROOT} -E LD_LIBRARY_PATH=${gcc_install_directory})

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)
