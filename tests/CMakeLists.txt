# The C tests. One program holds them all; CTest runs each file's tests once for each device, and
# labels them with their layer and that device.

add_subdirectory(emu)
add_subdirectory(kernels)

add_library(test_support OBJECT support/boxes.c support/fixture.c support/gate.c support/oracle.c
                                support/runner.c support/test.c support/trial.c
                                ${PROJECT_SOURCE_DIR}/cli/problem.c)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(test_support PUBLIC tilewave_emu cmocka::cmocka)

function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support)
  # A copy of the program finds a copy of cmocka beside it.
  set_target_properties(${name} PROPERTIES BUILD_RPATH $ORIGIN)
endfunction()

# Ranks and threads outnumber the cores, so idle threads must not spin.
set(environment TILEWAVE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache OMP_WAIT_POLICY=passive)

function(add_labelled_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(
    ${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 600
                       ENVIRONMENT "${environment}")
endfunction()

# add_suite(LAYER/FILE DEVICE...)
function(add_suite suite)
  get_filename_component(layer ${suite} DIRECTORY)
  target_sources(tilewave-test PRIVATE ${suite}.c)
  foreach(device IN LISTS ARGN)
    add_labelled_test(${suite}:${device} "${layer};${device}" tilewave-test ${device} ${suite}/)
  endforeach()
endfunction()

add_test_program(tilewave-test)
add_suite(core/basics cpu)
add_suite(runtime/cache emu cuda)
add_suite(runtime/device cpu emu cuda)
add_suite(comm/launch cpu)
add_suite(comm/team cpu emu cuda)
add_suite(reshape/slabs cpu)
add_suite(reshape/boxes cpu emu cuda)
add_suite(reshape/mover cpu emu cuda)
add_suite(reshape/random cpu emu cuda)
add_suite(reshape/windows cpu emu cuda)
add_suite(reshape/architectures emu)
add_suite(fft/oracle cpu)
add_suite(fft/cases cpu emu cuda)
add_suite(fft/lengths cpu emu cuda)
add_suite(fft/random cpu emu cuda)
add_suite(fft/ranks cpu emu cuda)
add_suite(fft/boxes cpu emu cuda)
add_suite(fft/itinerary cpu cuda)
add_suite(fft/scratch cpu emu cuda)
add_suite(fft/errors cpu emu cuda)
add_suite(fft/failures cpu emu cuda)
add_suite(fft/huge cuda)
add_suite(fft/architectures emu)

if(TARGET CUDA::cudart)
  add_suite(fft/cuda cuda)
  target_link_libraries(tilewave-test PRIVATE CUDA::cudart)
else()
  tilewave_add_skip(fft/cuda:cuda fft "the CUDA toolkit is not installed")
endif()

if(MPI_C_FOUND AND MPIEXEC_EXECUTABLE)
  add_test_program(tilewave-test-mpi comm/mpi.c)
  target_link_libraries(tilewave-test-mpi PRIVATE MPI::MPI_C)
  foreach(device cpu emu cuda)
    add_labelled_test(comm/mpi:${device} "comm;${device}" ${CMAKE_CURRENT_SOURCE_DIR}/local_mpi.sh
                      ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:tilewave-test-mpi> ${device})
  endforeach()
else()
  tilewave_add_skip(comm/mpi comm "MPI is not installed")
endif()

# The benchmark fails if a result differs from its peer's.
add_labelled_test(bench:cpu "bench;cpu" tilewave-bench --device cpu "fft c2c f32 12x10 threads=1"
                  "fft c2r f64 9x7x10 batch=3 place=out threads=1"
                  "reshape b3 9x7x10x2 ranks=3 processes=no to=zw order=wyzx into=window"
                  "reshape c32 9x7 ranks=4 processes=no from=xy halo=2 op=sum place=in")
if(TARGET tilewave-bench-mpi AND MPIEXEC_EXECUTABLE)
  add_labelled_test(bench:mpi "bench;cpu" ${CMAKE_CURRENT_SOURCE_DIR}/local_mpi.sh
                    $<TARGET_FILE:tilewave-bench> --device cpu
                    "reshape c64 9x7x10 ranks=2 halo=1 to=z order=zxy into=window"
                    "reshape f32 9x7x10 ranks=3 halo=1 op=sum to=y order=yzx")
endif()

add_labelled_test(layers core ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P
                  ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)
