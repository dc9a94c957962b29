# The CPU's FFT engine. Each file in isa/ builds the kernels for one instruction set and precision.
function(tilewave_cpu_kernels isa)
  set(sources ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/isa/${isa}_f32.c
              ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/isa/${isa}_f64.c)
  target_sources(tilewave_objects PRIVATE ${sources})
  set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=fast ${ARGN})
endfunction()

target_sources(tilewave_objects PRIVATE
  ${CMAKE_CURRENT_LIST_DIR}/engine.c
  ${CMAKE_CURRENT_LIST_DIR}/map.c
  ${CMAKE_CURRENT_LIST_DIR}/panel.c
  ${CMAKE_CURRENT_LIST_DIR}/radices.c
  ${CMAKE_CURRENT_LIST_DIR}/run.c
  ${CMAKE_CURRENT_LIST_DIR}/sweep.c
  ${CMAKE_CURRENT_LIST_DIR}/tables.c)

tilewave_cpu_kernels(scalar)
tilewave_cpu_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  tilewave_cpu_kernels(avx2 -mavx2 -mfma -mprfchw)
  tilewave_cpu_kernels(avx512 -mavx512f -mavx512dq -mavx512vl -mfma -mprfchw)
endif()
