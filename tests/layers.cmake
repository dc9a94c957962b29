# Checks the include graph: a layer includes only itself and the layers before it, only the runtime
# sees CUDA, and the programs around the library use only its public headers.
#
#     cmake -DROOT=<source folder> -P layers.cmake
cmake_minimum_required(VERSION 3.20)

set(layers core runtime comm reshape fft)

# Sets `includes` to the names that a file includes.
function(read_includes file)
  file(STRINGS ${ROOT}/${file} lines REGEX "^[ \t]*#[ \t]*include[ \t]*[<\"]")
  list(TRANSFORM lines REPLACE "^[^<\"]*[<\"]([^>\"]*)[>\"].*$" "\\1")
  set(includes ${lines} PARENT_SCOPE)
endfunction()

function(check_layer_file file layer)
  list(FIND layers ${layer} depth)
  if(depth EQUAL -1)
    message(SEND_ERROR "${file} is in no known layer")
  endif()
  read_includes(${file})
  foreach(name IN LISTS includes)
    string(REGEX MATCH "^(tilewave/)?([^/.]+)[/.]" used ${name})
    list(FIND layers "${CMAKE_MATCH_2}" used_depth)
    if(used_depth GREATER depth OR name MATCHES "\\.\\./|^tilewave/(tilewave|mpi)\\.h$")
      message(SEND_ERROR "${file} includes ${name}, which is not above its layer")
    elseif(name MATCHES "^(runtime/cuda/|cuda|nvrtc)" AND NOT layer STREQUAL "runtime")
      message(SEND_ERROR "${file} includes ${name}, but only the runtime may call CUDA")
    endif()
  endforeach()
endfunction()

file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/src/*.[ch])
file(GLOB_RECURSE programs RELATIVE ${ROOT} ${ROOT}/cli/*.[ch] ${ROOT}/bench/*.[ch]
     ${ROOT}/compat/*.[ch] ${ROOT}/examples/*.[ch])
if(NOT sources OR NOT programs)
  message(FATAL_ERROR "found no sources under '${ROOT}'")
endif()

foreach(file IN LISTS sources)
  string(REGEX REPLACE "^src/([^/]*).*$" "\\1" layer ${file})
  check_layer_file(${file} ${layer})
endforeach()

foreach(layer IN LISTS layers)
  check_layer_file(include/tilewave/${layer}.h ${layer})
endforeach()

foreach(file IN LISTS programs)
  read_includes(${file})
  foreach(name IN LISTS includes)
    if(EXISTS ${ROOT}/src/${name} OR name MATCHES "(^|/)src/")
      message(SEND_ERROR "${file} includes ${name}, which is not public")
    endif()
  endforeach()
endforeach()
