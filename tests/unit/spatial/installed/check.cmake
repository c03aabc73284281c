# Installs only the library into a fresh directory, and builds the project beside this file against it.
file(REMOVE_RECURSE ${WORK})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --component library --prefix ${WORK}/prefix
  COMMAND_ERROR_IS_FATAL ANY)

# Unlike -DCMAKE_CXX_FLAGS, this adds to the flags of the toolchain file.
set(ENV{CXXFLAGS} "${FLAGS}")
# With no build type the examples' assertions are on.
set(configure ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -G ${GENERATOR} -DCMAKE_BUILD_TYPE=
  -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_TOOLCHAIN_FILE=${TOOLCHAIN} -DDOCS=${DOCS})
set(use_install -DCMAKE_PREFIX_PATH=${WORK}/prefix)
get_filename_component(source ${CMAKE_CURRENT_LIST_DIR}/../../../.. ABSOLUTE)
set(use_source -DSOURCE=${source})

execute_process(COMMAND ${configure} ${use_install} -B ${WORK}/build "-DCMAKE_BUILD_RPATH=${RPATH}"
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${WORK}/build --parallel 2 COMMAND_ERROR_IS_FATAL ANY)

# The same project with the library's source. It is only configured, since the library has just been compiled.
execute_process(COMMAND ${configure} ${use_source} -B ${WORK}/fetched COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} --install ${WORK}/fetched --prefix ${WORK}/users COMMAND_ERROR_IS_FATAL ANY)
if(EXISTS ${WORK}/users)
  message(FATAL_ERROR "FetchContent must add nothing to the user's install")
endif()

# Both ways must reject an older libstdc++. This mock header comes first in the include path.
file(WRITE ${WORK}/old_libstdcxx/cstddef "#define _GLIBCXX_RELEASE 15\n")
set(ENV{CXXFLAGS} "${FLAGS} -I\"${WORK}/old_libstdcxx\"")
foreach(method use_install use_source)
  execute_process(COMMAND ${configure} ${${method}} -B ${WORK}/rejected_${method}
    RESULT_VARIABLE exit_code OUTPUT_QUIET ERROR_VARIABLE errors)
  string(REGEX REPLACE "[ \n]+" " " errors "${errors}")
  if(exit_code EQUAL 0 OR NOT errors MATCHES "needs libstdc\\+\\+ 16 or later, .* uses libstdc\\+\\+ 15\\.")
    message(FATAL_ERROR "${method}: expected libstdc++ 15 to be rejected, got exit code ${exit_code}: ${errors}")
  endif()
endforeach()
