# The library, as libtilewave and as a static archive whose internals the tests can reach.

# Every file in a layer's kernels/ folder is embedded, to be compiled at plan time.
file(GLOB kernel_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */kernels/*.[ch])
add_custom_command(
  OUTPUT sources.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DFILES=${kernel_files}"
          -DOUTPUT=sources.c -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${kernel_files} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS
     core/*.c runtime/*.c runtime/cpu/*.c runtime/cuda/*.c comm/*.c reshape/*.c fft/*.c fft/gpu/*.c)
add_library(tilewave_objects OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/sources.c)
set_target_properties(tilewave_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                  C_VISIBILITY_PRESET hidden)
target_include_directories(tilewave_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(tilewave_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m
                                              $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
include(fft/cpu/sources.cmake)

add_library(tilewave SHARED)
target_link_libraries(tilewave PRIVATE tilewave_objects)
target_include_directories(tilewave PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(
  tilewave PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(tilewave_static STATIC)
target_link_libraries(tilewave_static PUBLIC tilewave_objects)
