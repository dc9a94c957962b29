# A project from outside, in the language that LANGUAGE names.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES ${LANGUAGE})

find_package(tilewave ${VERSION} REQUIRED)
add_executable(consumer main.c)
set_source_files_properties(main.c PROPERTIES LANGUAGE ${LANGUAGE})
target_link_libraries(consumer PRIVATE tilewave::tilewave)
