cmake_minimum_required(VERSION 3.20)

file(STRINGS include/tilewave/core.h version_lines REGEX "define TW_VERSION_[A-Z]+ ")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version "." version)
project(tilewave VERSION ${version} LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes)

find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS C)

add_subdirectory(src)
