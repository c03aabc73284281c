find_package(TinyGLTF REQUIRED)

quadscope_add_module(
  PUBLIC quadscope_io
  PRIVATE glm::glm hwy::hwy hwy::hwy_contrib TinyGLTF::TinyGLTF)
# Highway includes each of these once for every SIMD target. Unoptimized, they pass AVX-512 vectors on a stack that
# clang's AddressSanitizer at times misaligns.
set_source_files_properties(noise/fbm.cpp planar/motion_kernels.cpp rocks/stage_kernels.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O1>)
