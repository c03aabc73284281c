# GCC 16's libstdc++ and libgcc_s are newer than a distribution's, so programs find them through their RUNPATH. They are
# not linked statically, because the distribution's C++ libraries would load a second copy into the process.

# Sets path_variable to the file of that soname in the compiler's library search path.
function(quadscope_find_runtime_library path_variable soname)
  find_file(library_path ${soname} PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}
    NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
  file(REAL_PATH ${library_path} library_path)
  set(${path_variable} ${library_path} PARENT_SCOPE)
endfunction()

# Installs an executable with a private copy of the C++ runtime. Its RUNPATH names only the directory of that copy.
function(quadscope_install_with_runtime target component)
  foreach(soname libstdc++.so.6 libgcc_s.so.1)
    quadscope_find_runtime_library(original ${soname})
    set(copy ${CMAKE_CURRENT_BINARY_DIR}/${soname})
    install(CODE "
      execute_process(COMMAND [[${CMAKE_STRIP}]] --strip-unneeded -o [[${copy}]] [[${original}]]
        COMMAND_ERROR_IS_FATAL ANY)
      file(RPATH_REMOVE FILE [[${copy}]])"
      COMPONENT ${component})
    install(FILES ${copy} DESTINATION ${CMAKE_INSTALL_LIBDIR}/quadscope COMPONENT ${component})
  endforeach()

  file(RELATIVE_PATH relative_directory ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/quadscope)
  set(runpath "$ORIGIN/${relative_directory}")
  # The target is linked with a longer RUNPATH, which is cut down at installation. CMake's own rewriting would keep the
  # directory that conda-forge's GCC appends, and pad the build's RUNPATH with empty entries, which mean ".".
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "${runpath};${CMAKE_BUILD_RPATH}" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  # DT_RUNPATH instead of DT_RPATH, which LD_LIBRARY_PATH cannot override. The default depends on the linker's build.
  target_link_options(${target} PRIVATE LINKER:--enable-new-dtags)
  install(TARGETS ${target} COMPONENT ${component})
  install(CODE "
    set(executable [[${CMAKE_INSTALL_BINDIR}/$<TARGET_FILE_NAME:${target}>]])
    cmake_path(ABSOLUTE_PATH executable BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}/\")
    file(RPATH_SET FILE \"\$ENV{DESTDIR}\${executable}\" NEW_RPATH [[${runpath}]])"
    COMPONENT ${component})
endfunction()

if(PROJECT_IS_TOP_LEVEL OR QUADSCOPE_BUILD_SERVER)
  block(PROPAGATE CMAKE_BUILD_RPATH)
    quadscope_find_runtime_library(libstdcxx_path libstdc++.so.6)
    cmake_path(GET libstdcxx_path PARENT_PATH runtime_directory)
    list(APPEND CMAKE_BUILD_RPATH ${runtime_directory})
  endblock()
endif()
