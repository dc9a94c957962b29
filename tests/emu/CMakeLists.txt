# The emulated GPU. Its twin of the intrinsics is part of every kernel, so it keys the kernel cache.
set(twins include/thread.h include/runtime/kernels/intrinsics.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${twins})
set(digest "")
foreach(twin IN LISTS twins)
  file(MD5 ${CMAKE_CURRENT_SOURCE_DIR}/${twin} sum)
  string(APPEND digest ${sum})
endforeach()

add_library(tilewave_emu STATIC compiler.c device.c grid.c memory.c)
target_include_directories(tilewave_emu PUBLIC ..)
target_link_libraries(tilewave_emu PUBLIC tilewave_static)
target_compile_definitions(
  tilewave_emu PRIVATE EMU_COMPILER="${CMAKE_C_COMPILER}" EMU_DIGEST="${digest}"
                       EMU_INCLUDE="${CMAKE_CURRENT_SOURCE_DIR}/include"
                       EMU_SOURCES="${PROJECT_SOURCE_DIR}/src")
