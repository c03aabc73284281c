# quadscope_add_include_root(TARGET SCOPE) lets the target and its dependents include this directory's headers as
# "NAME/header.hpp". The root holds only a link to this directory, so an include from a target that is not linked fails.
function(quadscope_add_include_root target scope)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)
  target_include_directories(${target} ${scope} ${root})
endfunction()

# quadscope_add_module([EXCLUDE regex] PUBLIC library... [PRIVATE library...]) makes the static library quadscope_NAME
# from all sources in and below the directory NAME.
function(quadscope_add_module)
  cmake_parse_arguments(PARSE_ARGV 0 module "" EXCLUDE "PUBLIC;PRIVATE")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(module_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${module_EXCLUDE})
  endif()
  add_library(quadscope_${name} STATIC ${sources})
  quadscope_add_include_root(quadscope_${name} PUBLIC)
  target_link_libraries(quadscope_${name} PUBLIC ${module_PUBLIC} PRIVATE ${module_PRIVATE})
endfunction()
