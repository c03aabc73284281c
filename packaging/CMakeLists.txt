# What is installed beside the program and the library, and the Debian packages that `cpack` makes of it all.

install(FILES copyright TYPE DOC COMPONENT server)

# The manual keeps its layout, so that its links hold.
install(FILES ../README.md TYPE DOC COMPONENT manual)
install(DIRECTORY ../docs ../examples TYPE DOC USE_SOURCE_PERMISSIONS COMPONENT manual)
install(DIRECTORY ../docker ../protocol TYPE DOC COMPONENT manual
  FILES_MATCHING REGEX "\\.(conf|json|md)$" PATTERN golden EXCLUDE PATTERN frames EXCLUDE PATTERN rpc EXCLUDE)

# Installs what the command prints, gzipped. It runs at that time, so that a build never has to run the program.
function(install_output name destination component)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.gz)
  list(JOIN ARGN "\" \"" command)
  install(CODE "file(REMOVE \"${file}\")
    execute_process(COMMAND \"${command}\" COMMAND gzip -9n OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)"
    COMPONENT ${component})
  install(FILES ${file} DESTINATION ${destination} COMPONENT ${component})
endfunction()

install_output(quadscope.1 ${CMAKE_INSTALL_MANDIR}/man1 manual
  ${NODE_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/manual_page.js $<TARGET_FILE:quadscope>)
install_output(changelog ${CMAKE_INSTALL_DOCDIR} manual cat ${PROJECT_SOURCE_DIR}/CHANGELOG.md)

# These belong to the packages alone: `cmake --install` leaves them out.
install(FILES quadscope.service DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)
install(FILES quadscope.default DESTINATION /etc/default RENAME quadscope PERMISSIONS OWNER_READ OWNER_WRITE
  COMPONENT service EXCLUDE_FROM_ALL)
install(FILES copyright ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz DESTINATION share/doc/libquadscope-dev
  COMPONENT library_notices EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The quadscope authors" CACHE STRING "The packages' maintainer, as Name <address>")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_COMPONENTS_ALL server manual service library library_notices)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME quadscope)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "nats-server, nginx")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
  "This package holds the server, which streams a quadtree at work to browsers,
with the commands that steer and measure it, and a systemd service that is
off until it is enabled.")

set(CPACK_DEBIAN_DEV_PACKAGE_NAME libquadscope-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "libhwy-dev (>= 1.0), libtbb-dev")
set(CPACK_DEBIAN_DEV_DESCRIPTION
  "This package holds the static library quadscope::spatial, with its C++20
headers and its CMake package. Programs that link it need libstdc++ 16 or
later: compile them with GCC 16, or with clang and GCC 16's standard library.
Debian 12 has no such package, so install the compiler separately.")

include(CPack)
foreach(component server manual service)
  cpack_add_component(${component} GROUP program)
endforeach()
foreach(component library library_notices)
  cpack_add_component(${component} GROUP dev)
endforeach()
