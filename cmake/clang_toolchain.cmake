# Toolchain file: clang 22 with the standard library of the `g++` on PATH. By default clang takes the distribution's GCC.
execute_process(COMMAND g++ -print-libgcc-file-name
  OUTPUT_VARIABLE libgcc_file OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${libgcc_file} libgcc_file)
cmake_path(GET libgcc_file PARENT_PATH gcc_install_directory)

set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_CXX_FLAGS_INIT --gcc-install-dir=${gcc_install_directory})
