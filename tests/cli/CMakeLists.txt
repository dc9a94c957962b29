add_library(faults MODULE faults.c)

foreach(name values files bad_input interruptions commands)
  tilewave_add_pytest(cli ${name})
endforeach()
tilewave_add_pytest(examples examples)
