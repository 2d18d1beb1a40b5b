include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bayesmith)
install(TARGETS bayesmith EXPORT bayesmith
        LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/bayesmith TYPE INCLUDE COMPONENT development)
install(FILES capi/fortran/bayesmith.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bayesmith COMPONENT development)
install(EXPORT bayesmith NAMESPACE bayesmith:: FILE bayesmith-targets.cmake DESTINATION ${package_dir} COMPONENT development)

configure_package_config_file(cmake/bayesmith-config.cmake.in bayesmith-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(bayesmith-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/bayesmith-config.cmake ${PROJECT_BINARY_DIR}/bayesmith-config-version.cmake
        DESTINATION ${package_dir} COMPONENT development)
# For a parent project, which has no package config to say where the module is.
set(bayesmith_FORTRAN_SOURCE ${PROJECT_SOURCE_DIR}/capi/fortran/bayesmith.f90 CACHE INTERNAL "The Fortran module")

file(RELATIVE_PATH library_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/bayesmith.pc.in bayesmith.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/bayesmith.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

if(BAYESMITH_DEBIAN_PACKAGES)
  include(cmake/debian/packages.cmake)
endif()
