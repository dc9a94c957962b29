# tilewave-bench, with each peer whose library is found. MPI and its peers go into a second
# program, which the first starts under mpiexec.

# Sets `result` to the paths of a header's libraries, or to nothing if any part is missing.
function(find_peer result header)
  set(${result} "" PARENT_SCOPE)
  find_path(${result}_INCLUDE_DIR ${header})
  set(paths "")
  foreach(name IN LISTS ARGN)
    find_library(${name}_LIBRARY ${name})
    list(APPEND paths ${${name}_LIBRARY})
  endforeach()
  if(${result}_INCLUDE_DIR AND NOT paths MATCHES "NOTFOUND")
    set(${result} ${paths} PARENT_SCOPE)
  endif()
endfunction()

find_peer(FFTW fftw3.h fftw3f_omp fftw3_omp fftw3f fftw3)
find_peer(FFTW_MPI fftw3-mpi.h fftw3f_mpi fftw3_mpi)

function(add_bench_program name)
  add_executable(${name} ${ARGN} boxes.c case.c crew.c failure.c rig.c rig_cpu.c timing.c fft/case.c
                         reshape/case.c reshape/oracle.c reshape/parse.c
                         ${PROJECT_SOURCE_DIR}/cli/problem.c)
  target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/cli)
  target_link_libraries(${name} PRIVATE tilewave m $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
  # Fused multiply-adds, for the measurement of the CPU's arithmetic rate.
  target_compile_options(${name} PRIVATE -ffp-contract=fast -Wno-unknown-pragmas)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                           BUILD_RPATH_USE_ORIGIN ON)
  if(TARGET CUDA::cufft AND TARGET CUDA::cublas)
    add_peer(${name} CUDA SOURCES rig_cuda.c fft/cufft.c fft/exchange.c
             LIBRARIES CUDA::cufft CUDA::cublas CUDA::cudart)
  endif()
endfunction()

function(add_peer program name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES;INCLUDES" ${ARGN})
  target_compile_definitions(${program} PRIVATE BENCH_${name})
  target_sources(${program} PRIVATE ${arg_SOURCES})
  target_include_directories(${program} SYSTEM PRIVATE ${arg_INCLUDES})
  target_link_libraries(${program} PRIVATE ${arg_LIBRARIES})
endfunction()

add_bench_program(tilewave-bench main.c lists.c mpi_launch.c report.c)

if(FFTW)
  add_peer(tilewave-bench FFTW SOURCES fft/fftw.c LIBRARIES ${FFTW} INCLUDES ${FFTW_INCLUDE_DIR})
endif()

if(MPI_C_FOUND)
  add_bench_program(tilewave-bench-mpi mpi_main.c)
  add_peer(tilewave-bench-mpi MPI SOURCES reshape/mpi.c reshape/parcel.c LIBRARIES MPI::MPI_C)
  add_dependencies(tilewave-bench tilewave-bench-mpi)
  if(FFTW AND FFTW_MPI)
    add_peer(tilewave-bench-mpi FFTW_MPI SOURCES fft/fftw_mpi.c LIBRARIES ${FFTW_MPI} ${FFTW}
             INCLUDES ${FFTW_MPI_INCLUDE_DIR})
  endif()
endif()
