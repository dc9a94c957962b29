# Built here as well, so that the linter sees it.
add_library(consumer OBJECT consumer/main.c)
target_link_libraries(consumer PRIVATE tilewave)

tilewave_add_pytest(install install)

if(TARGET cufftMp)
  set(headers ${PROJECT_SOURCE_DIR}/compat/include/cufftmp)
  target_sources(consumer PRIVATE consumer/cufftmp.c)
  target_include_directories(consumer PRIVATE ${headers} ${headers}/nvshmem_shim)
  target_link_libraries(consumer PRIVATE CUDA::toolkit)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
  set_property(TEST install.install APPEND PROPERTY ENVIRONMENT CUDA_INCLUDE_DIR=${cuda_headers}
                                                    CUDA_LIBRARY_DIR=${CUDAToolkit_LIBRARY_DIR})
endif()
