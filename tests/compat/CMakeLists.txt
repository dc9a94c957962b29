# Programs written against cufftMp.h. They link as a user's do, with the linker script and no cuFFT.

if(NOT TARGET cufftMp)
  tilewave_add_skip(compat compat
                    "the cuFFTMp layer, as no CUDA toolkit of 12 or later is installed")
  return()
elseif(NOT MPI_C_FOUND OR NOT MPIEXEC_EXECUTABLE)
  tilewave_add_skip(compat compat "MPI is not installed")
  return()
endif()

set(headers ${PROJECT_SOURCE_DIR}/compat/include/cufftmp)
add_library(compat_harness OBJECT field.c harness.c)
target_include_directories(compat_harness PUBLIC . ${headers} ${headers}/nvshmem_shim)
target_compile_definitions(compat_harness PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX
                                                 TW_MP_NO_NVSHMEM)
target_link_libraries(compat_harness PUBLIC ${PROJECT_BINARY_DIR}/libcufftMp.so CUDA::cudart
                                            MPI::MPI_C m)

set(environment TILEWAVE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
set(mpiexec ${PROJECT_SOURCE_DIR}/tests/local_mpi.sh ${MPIEXEC_EXECUTABLE})

# add_runs(TEST PROGRAM LAUNCHER...): each program gets the number of processes as its argument.
function(add_runs test program)
  foreach(count 1 2 4)
    add_test(NAME compat/${test}:${count}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/if_gpu.sh $<TARGET_FILE:tilewave_cli>
                     ${ARGN} -n ${count} $<TARGET_FILE:compat-${program}> ${count})
    # Some of them measure the whole GPU's memory.
    set_tests_properties(compat/${test}:${count} PROPERTIES LABELS "compat;cuda" RUN_SERIAL ON
                         SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT "${environment}")
  endforeach()
endfunction()

function(add_program source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(compat-${name} ${source})
  target_link_libraries(compat-${name} PRIVATE compat_harness)
  add_dependencies(compat-${name} cufftMp)
  add_runs(${name} ${name} ${mpiexec})
endfunction()

foreach(name slabs pencils raw scratch reshape mixed launcher errors leaks)
  add_program(${name}.c)
endforeach()
target_include_directories(compat-launcher PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_runs(tilewave_run launcher $<TARGET_FILE:tilewave_cli> run)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 11)
  configure_file(reshape.c reshape_cxx.cpp COPYONLY)
  add_program(${CMAKE_CURRENT_BINARY_DIR}/reshape_cxx.cpp)
  add_program(gromacs.cpp)
else()
  tilewave_add_skip(compat/cxx compat "there is no C++ compiler")
endif()
