# A test that cannot run prints "skipped: REASON" and exits with 77. `make test` counts those lines.

set(TILEWAVE_PYTHON python3 CACHE STRING "The Python that has NumPy and pytest")

function(tilewave_add_skip name label reason)
  add_test(NAME ${name} COMMAND sh -c "echo 'skipped: ${reason}'; exit 77")
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77)
endfunction()

# Makes test_NAME.py, in the current folder, the test LABEL.NAME.
function(tilewave_add_pytest label name)
  add_test(NAME ${label}.${name}
           COMMAND sh ${PROJECT_SOURCE_DIR}/cmake/pytest.sh ${TILEWAVE_PYTHON}
                   ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(
    ${label}.${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 600
                                ENVIRONMENT TILEWAVE_BUILD=${PROJECT_BINARY_DIR})
endfunction()
