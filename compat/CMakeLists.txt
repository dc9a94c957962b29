# libcufftMp: the interface of cuFFTMp, over Tilewave's public API and the toolkit's cuFFT.

add_library(cufftMp SHARED bootstrap.c box.c descriptor.c exec.c format.c group.c handle.c make.c
                           reshape.c result.c scratch.c)
target_include_directories(cufftMp PRIVATE include/cufftmp)
target_link_libraries(cufftMp PRIVATE tilewave CUDA::cufft CUDA::cudart Threads::Threads)

# The plain name is left to the linker script. As for the command, one search path serves the build
# folder and the prefix.
set_target_properties(
  cufftMp PROPERTIES SUFFIX .so.${PROJECT_VERSION_MAJOR} C_VISIBILITY_PRESET hidden
                     LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                     BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;${CUDAToolkit_LIBRARY_DIR}")
configure_file(libcufftMp.so.in ${PROJECT_BINARY_DIR}/libcufftMp.so @ONLY)

add_dependencies(tilewave_installed cufftMp)
install(TARGETS cufftMp)
install(FILES ${PROJECT_BINARY_DIR}/libcufftMp.so TYPE LIB)
install(DIRECTORY include/cufftmp TYPE INCLUDE)
