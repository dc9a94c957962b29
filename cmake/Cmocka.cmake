# Defines cmocka::cmocka from the system's library or, with TILEWAVE_FETCH_CMOCKA, from its sources.
# Where neither is to be had, the target stays undefined.

set(TILEWAVE_CMOCKA_URL https://cmocka.org/files/1.1/cmocka-1.1.5.tar.xz
    CACHE STRING "Where to download cmocka 1.1.5")
set(cmocka_sha256 f0ccd8242d55e2fd74b16ba518359151f6f8383ff8aef4976e48393f77bba8b6)

function(fetch_cmocka)
  # FetchContent's own download would make a missing network fatal.
  set(archive ${PROJECT_BINARY_DIR}/cmocka.tar.xz)
  if(NOT EXISTS ${archive})
    file(DOWNLOAD ${TILEWAVE_CMOCKA_URL} ${archive} STATUS status TIMEOUT 30 TLS_VERIFY ON)
    if(NOT status MATCHES "^0;")
      file(REMOVE ${archive})
      message(STATUS "Could not download cmocka, so the C tests will be skipped: ${status}")
      return()
    endif()
  endif()

  if(POLICY CMP0135)
    cmake_policy(SET CMP0135 NEW)
  endif()
  include(FetchContent)
  # Its own CMake files would add its tests, examples and installation to ours, so only its one
  # source file is built, with the answers that they would find on Linux.
  FetchContent_Declare(cmocka URL ${archive} URL_HASH SHA256=${cmocka_sha256} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(cmocka)
  add_library(cmocka STATIC ${cmocka_SOURCE_DIR}/src/cmocka.c)
  target_include_directories(cmocka SYSTEM PUBLIC ${cmocka_SOURCE_DIR}/include)
  target_compile_options(cmocka PRIVATE -w)
  target_compile_definitions(
    cmocka PRIVATE HAVE_CLOCK_REALTIME HAVE_GCC_THREAD_LOCAL_STORAGE HAVE_INTTYPES_H HAVE_MALLOC_H
                   HAVE_SIGLONGJMP HAVE_SIGNAL_H HAVE_STRINGS_H HAVE_STRSIGNAL HAVE_STRUCT_TIMESPEC)
  add_library(cmocka::cmocka ALIAS cmocka)
endfunction()

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(CMOCKA_INCLUDE_DIR AND CMOCKA_LIBRARY)
  add_library(cmocka::cmocka UNKNOWN IMPORTED)
  set_target_properties(cmocka::cmocka PROPERTIES IMPORTED_LOCATION ${CMOCKA_LIBRARY}
                                                  INTERFACE_INCLUDE_DIRECTORIES ${CMOCKA_INCLUDE_DIR})
elseif(TILEWAVE_FETCH_CMOCKA)
  fetch_cmocka()
endif()
