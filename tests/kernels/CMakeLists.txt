# The GPU kernels are compiled at plan time. Building them here too, as C and with sample constants,
# lets the compiler's warnings and the linters see them.
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*/kernels/*.c)
add_library(tilewave_kernels_as_c OBJECT ${kernels})
target_include_directories(tilewave_kernels_as_c PRIVATE ../emu/include ${PROJECT_SOURCE_DIR}/src)
target_compile_options(tilewave_kernels_as_c PRIVATE -O0 -include
                                                     ${CMAKE_CURRENT_SOURCE_DIR}/sample.h)
