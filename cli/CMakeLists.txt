add_executable(tilewave_cli
  draft.c dtype.c error.c fft.c file.c info.c job.c main.c npy.c options.c plan.c problem.c
  recipe.c run.c transfer.c)
target_link_libraries(tilewave_cli PRIVATE tilewave)
set_target_properties(tilewave_cli PROPERTIES
  OUTPUT_NAME tilewave
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
