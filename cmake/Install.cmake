# Installs the library, its headers, the command, a pkg-config file and a CMake package. Each finds
# the others by a relative path, so the prefix can be chosen late, or moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tilewave)
set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_to_include ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# All that has to be built for an installation.
add_custom_target(tilewave_installed)
add_dependencies(tilewave_installed tilewave_cli)

# One search path serves the build folder and the prefix. To make room for a second, CMake would pad
# the first with empty entries, which the loader takes for the current directory.
set_target_properties(tilewave_cli PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                                              INSTALL_RPATH "$ORIGIN;$ORIGIN/${bin_to_lib}")
install(TARGETS tilewave_cli)
install(TARGETS tilewave EXPORT tilewave INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tilewave TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

configure_file(cmake/tilewave.pc.in tilewave.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tilewave.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(EXPORT tilewave FILE tilewaveConfig.cmake NAMESPACE tilewave:: DESTINATION ${package_dir})
write_basic_package_version_file(tilewaveConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tilewaveConfigVersion.cmake DESTINATION ${package_dir})
