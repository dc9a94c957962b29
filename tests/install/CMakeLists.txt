# Built here as well, so that the linter sees it.
add_library(consumer OBJECT consumer/main.c)
target_link_libraries(consumer PRIVATE tilewave)

tilewave_add_pytest(install install)
